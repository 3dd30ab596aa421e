import type { types } from '@slack/bolt';
import { abridge, type Part, plainSpan, plainText, type Span } from '../../core/base/content.ts';
import { idOf } from '../../core/base/ids.ts';
import type { Button, Post } from '../../core/base/surface.ts';
import { buttonId } from '../intake.ts';
import { fenced, monospaced, pack, split } from '../pages.ts';

const SECTION_LIMIT = 3000;
const LABEL_LIMIT = 75;
const PAGE_LIMIT = 12_000;
/** Counting no block as smaller than this keeps a page, with its footer, under Slack's 50 blocks. */
const MIN_BLOCK_SIZE = 300;
const STYLES = { go: 'primary', stop: 'danger' } as const;

export interface SlackPage {
  /** For notifications and screen readers. */
  text: string;
  blocks: types.KnownBlock[];
}

type Text = types.PlainTextElement | types.MrkdwnElement;

const escapeText = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
/** Without `verbatim`, Slack turns a bare @here into a mention. */
const markup = (text: string): Text => ({ type: 'mrkdwn', text, verbatim: true });
export const literal = (text: string): types.PlainTextElement => ({ type: 'plain_text', text, emoji: false });

export function encodePost(post: Post): SlackPage[] {
  const pages = pack(post.body.flatMap(encodePart), PAGE_LIMIT, ({ text }) => Math.max(text.length, MIN_BLOCK_SIZE));
  return pages.map((texts, index) => {
    const last = index === pages.length - 1;
    const footer = last ? post.footer.flatMap(encodePart) : [];
    const blocks: types.KnownBlock[] = texts.map((text) => ({ type: 'section', text }));
    if (footer.length > 0) blocks.push({ type: 'context', elements: footer });
    if (last && post.buttons.length > 0) blocks.push({ type: 'actions', elements: post.buttons.map(encodeButton) });
    const [summary = []] = pack([...texts, ...footer], SECTION_LIMIT, ({ text }) => text.length + 1);
    return { text: summary.map(({ text }) => text).join('\n'), blocks };
  });
}

function encodePart(part: Part): Text[] {
  if (typeof part === 'string') return split(part, SECTION_LIMIT, escapeText).map(literal);
  if (!('line' in part))
    return split(plainText([part]), SECTION_LIMIT, (piece) => fenced(escapeText(piece))).map(markup);
  const pieces = pack(part.line.flatMap(encodeSpan), SECTION_LIMIT, (piece) => piece.length);
  return pieces
    .map((each) => each.join(''))
    .filter(Boolean)
    .map(markup);
}

function encodeSpan(span: Span): string[] {
  if (typeof span === 'string') return split(span, SECTION_LIMIT, escapeText);
  if ('strong' in span) return split(span.strong, SECTION_LIMIT, (piece) => `*${escapeText(piece)}*`);
  if ('mono' in span) return split(span.mono, SECTION_LIMIT, (piece) => monospaced(escapeText(piece)));
  if ('person' in span) return [`<@${escapeText(idOf(span.person))}>`];
  return [`<!date^${Math.floor(span.time / 1000)}^{date_short_pretty} {time}|${plainSpan(span)}>`];
}

function encodeButton(button: Button): types.Button {
  const id = buttonId(button);
  return {
    type: 'button',
    action_id: id,
    value: id,
    text: literal(abridge(button.label, LABEL_LIMIT) || '…'),
    ...(button.tone && { style: STYLES[button.tone] }),
  };
}
