import { type APIActionRowComponent, type APIButtonComponent, ButtonStyle, ComponentType } from 'discord.js';
import { abridge, type Part, plainText, type Span } from '../../core/base/content.ts';
import { idOf } from '../../core/base/ids.ts';
import type { Button, Post } from '../../core/base/surface.ts';
import { buttonId } from '../intake.ts';
import { fenced, monospaced, pack, split } from '../pages.ts';

const CONTENT_LIMIT = 2000;
/** Kept free on every page of a card, so that a new footer never changes the number of pages. */
const FOOTER_LIMIT = 400;
const LABEL_LIMIT = 80;
const BUTTONS_PER_ROW = 5;
const STYLES = { go: ButtonStyle.Success, stop: ButtonStyle.Danger } as const;

/** What Discord would read as markup: not an underscore inside a word, nor a star between spaces, nor a link. */
const MARKUP = /(https?:\/\/[^\s<>]+)|[\\`~|[<]|(?<! )\*|\*(?! )|(?<![a-z\d])_|_(?![a-z\d])|(?<=^\s*)[#>*-]/gim;

export interface DiscordPage {
  content: string;
  allowed_mentions?: { parse: []; users: string[] };
  components: APIActionRowComponent<APIButtonComponent>[];
}

const escapeText = (text: string) => text.replace(MARKUP, (found, link) => link ?? `\\${found}`);

export function encodePost(post: Post): DiscordPage[] {
  const isCard = post.footer.length + post.buttons.length > 0;
  const limit = CONTENT_LIMIT - (isCard ? FOOTER_LIMIT : 0);
  const lines = (parts: Part[], room: number) =>
    pack(
      parts.flatMap((part) => encodePart(part, room - 1)),
      room,
      (text) => text.length + 1,
    );
  const pages = lines(post.body, limit);
  const [footer = []] = lines(post.footer, FOOTER_LIMIT);
  return pages.map((texts, index) => {
    const last = index === pages.length - 1;
    const rows = last && post.buttons.length > 0 ? pack(post.buttons.map(encodeButton), BUTTONS_PER_ROW, () => 1) : [];
    // Discord refuses a message that shows nothing.
    const content = [...texts, ...(last ? footer : [])].join('\n').trim() || '\u200b';
    const ping =
      post.notify && index === 0 ? { allowed_mentions: { parse: [] satisfies [], users: [idOf(post.notify)] } } : {};
    return { content, ...ping, components: rows.map((components) => ({ type: ComponentType.ActionRow, components })) };
  });
}

function encodePart(part: Part, limit: number): string[] {
  if (typeof part === 'string') return split(part, limit, escapeText);
  if (!('line' in part)) return split(plainText([part]), limit, fenced);
  const pieces = part.line.flatMap((span) => encodeSpan(span, limit));
  return pack(pieces, limit, (piece) => piece.length).map((each) => each.join(''));
}

function encodeSpan(span: Span, limit: number): string[] {
  if (typeof span === 'string') return split(span, limit, escapeText);
  if ('strong' in span) return split(span.strong, limit, (piece) => `**${escapeText(piece)}**`);
  if ('mono' in span)
    return split(span.mono, limit, (piece) => (piece.includes('`') ? escapeText(piece) : monospaced(piece)));
  return ['person' in span ? `<@${escapeText(idOf(span.person))}>` : `<t:${Math.floor(span.time / 1000)}:f>`];
}

function encodeButton(button: Button): APIButtonComponent {
  const style = button.tone ? STYLES[button.tone] : ButtonStyle.Secondary;
  return {
    type: ComponentType.Button,
    style,
    label: abridge(button.label, LABEL_LIMIT) || '…',
    custom_id: buttonId(button),
  };
}
