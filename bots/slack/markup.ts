import type { types } from '@slack/bolt';
import { LinkifyIt } from 'linkify-it';
import { plainSpan, type Span } from '../../core/base/content.ts';
import { idOf, isGroup, surfaceOf } from '../../core/base/ids.ts';
import { fenced, type Markup, monospaced } from '../pages.ts';

const DATE_FORMAT = '{date_short_pretty} {time}';

/** A mention always pings, so all but those in `notify` are shown as a link to their profile. */
export interface Mentions {
  notify: string[];
  /** The workspace's address. */
  home: string | undefined;
}

export const escapeText = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
export const literal = (text: string): types.PlainTextElement => ({ type: 'plain_text', text, emoji: false });
/** Without `verbatim`, Slack turns a bare @here into a mention. */
export const mrkdwn = (text: string): types.MrkdwnElement => ({ type: 'mrkdwn', text, verbatim: true });

const linkify = new LinkifyIt({ fuzzyLink: false }).add('//', null).add('ftp:', null);

/** Slack links no address by itself in literal text. A link shows its address, so it cannot mislead. */
function withLinks(text: string): Span[] {
  const spans: Span[] = [];
  let end = 0;
  for (const { index, lastIndex, url, raw } of (/:\/\/|@/.test(text) && linkify.match(text)) || []) {
    spans.push(text.slice(end, index), { link: url, label: raw });
    end = lastIndex;
  }
  return [...spans, text.slice(end)].filter((span) => span !== '');
}

/** A span as Slack can show it: a person who is left in it is pinged. */
function resolve(span: Span, { notify, home }: Mentions): Span[] {
  if (typeof span === 'string') return withLinks(span);
  if (!('person' in span)) return [span];
  const { person, name } = span;
  if (surfaceOf(person) !== 'slack') return [plainSpan(span)];
  if (notify.includes(person)) return [span];
  const label = `@${name ?? idOf(person)}`;
  return [home && !isGroup(person) ? { link: new URL(`team/${idOf(person)}`, home).href, label } : label];
}

export function markupFor(mentions: Mentions): Markup {
  function encode(span: Span): string {
    if (typeof span === 'string') return escapeText(span);
    if ('strong' in span) return `*${escapeText(span.strong)}*`;
    if ('mono' in span) return monospaced(escapeText(span.mono));
    if ('link' in span) return `<${escapeText(span.link.replaceAll('|', '%7C'))}|${escapeText(span.label)}>`;
    if ('person' in span) return `<${isGroup(span.person) ? '!subteam^' : '@'}${escapeText(idOf(span.person))}>`;
    return `<!date^${Math.floor(span.time / 1000)}^${DATE_FORMAT}|${plainSpan(span)}>`;
  }
  return { span: (span) => resolve(span, mentions).map(encode).join(''), code: (text) => fenced(escapeText(text)) };
}

/** Rich text has no markup, so that whatever a person or a skill wrote stays as it is. */
export function richText(spans: Span[], mentions: Mentions): types.RichTextElement[] {
  return spans
    .flatMap((span) => resolve(span, mentions))
    .filter((span) => plainSpan(span) !== '')
    .map((span): types.RichTextElement => {
      if (typeof span === 'string') return { type: 'text', text: span };
      if ('strong' in span) return { type: 'text', text: span.strong, style: { bold: true } };
      if ('mono' in span) return { type: 'text', text: span.mono, style: { code: true } };
      if ('link' in span) return { type: 'link', url: span.link, text: span.label };
      if ('time' in span)
        return {
          type: 'date',
          timestamp: Math.floor(span.time / 1000),
          format: DATE_FORMAT,
          fallback: plainSpan(span),
        };
      const id = idOf(span.person);
      return isGroup(span.person) ? { type: 'usergroup', usergroup_id: id } : { type: 'user', user_id: id };
    });
}

export function richCode(code: string): types.RichTextPreformatted {
  const elements = withLinks(code).map((span): types.RichTextText | types.RichTextLink =>
    typeof span === 'object' && 'link' in span
      ? { type: 'link', url: span.link, text: span.label }
      : { type: 'text', text: plainSpan(span) },
  );
  return { type: 'rich_text_preformatted', elements };
}
