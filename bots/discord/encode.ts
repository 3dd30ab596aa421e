import { type APIActionRowComponent, type APIButtonComponent, ButtonStyle, ComponentType } from 'discord.js';
import { abridge, type Part, plainCell, plainSpan, plainText, type Span, spansOf } from '../../core/base/content.ts';
import { idOf, isGroup } from '../../core/base/ids.ts';
import type { Button, Post } from '../../core/base/surface.ts';
import { buttonId } from '../intake.ts';
import { fenced, type Markup, markUp, monospaced, type Piece, pack, piecesOf } from '../pages.ts';

const CONTENT_LIMIT = 2000;
/** Kept free on every page of a card, so that a new footer never changes the number of pages. */
const FOOTER_LIMIT = 400;
const LABEL_LIMIT = 80;
const BUTTONS_PER_ROW = 5;
/** What a code block shows without wrapping, in a window of the usual size. */
const TABLE_WIDTH = 72;
const SMALL_PRINT = '-# ';
const STYLES = { go: ButtonStyle.Success, stop: ButtonStyle.Danger } as const;

/** What Discord would read as markup: not an underscore inside a word, nor a star between spaces, nor a link. */
const MARKUP = /(https?:\/\/[^\s<>]+)|[\\`~|[<]|(?<! )\*|\*(?! )|(?<![a-z\d])_|_(?![a-z\d])|(?<=^\s*)[#>*-]/gim;

export interface DiscordPage {
  content: string;
  allowed_mentions?: { parse: []; users: string[]; roles: string[] };
  components: APIActionRowComponent<APIButtonComponent>[];
}

const escapeText = (text: string) => text.replace(MARKUP, (found, link) => link ?? `\\${found}`);

const markup: Markup = { span: encodeSpan, code: fenced };

export function encodePost(post: Post): DiscordPage[] {
  const isCard = post.footer.length + post.buttons.length > 0;
  const limit = CONTENT_LIMIT - (isCard ? FOOTER_LIMIT : 0);
  const lines = (parts: Part[], room: number) =>
    pack(
      parts.flatMap(narrowed).flatMap((part) => piecesOf(part, room - 1 - SMALL_PRINT.length, markup).map(encodePiece)),
      room,
      (text) => text.length + 1,
    );
  const pages = lines(post.body, limit);
  const [footer = []] = lines(post.footer, FOOTER_LIMIT);
  const { notify = [] } = post;
  const [users, roles] = [notify.filter((id) => !isGroup(id)).map(idOf), notify.filter(isGroup).map(idOf)];
  const pings = notify.length > 0 && { allowed_mentions: { parse: [] satisfies [], users, roles } };
  return pages.map((texts, index) => {
    const last = index === pages.length - 1;
    const rows = last && post.buttons.length > 0 ? pack(post.buttons.map(encodeButton), BUTTONS_PER_ROW, () => 1) : [];
    // Discord refuses a message that shows nothing.
    const content = [...texts, ...(last ? footer : [])].join('\n').trim() || '\u200b';
    return { content, ...pings, components: rows.map((components) => ({ type: ComponentType.ActionRow, components })) };
  });
}

/** Discord has no tables, and wraps the lines of wide code, so a wide table gets a line for each row. */
function narrowed(part: Part): Part[] {
  if (typeof part === 'string' || !('table' in part) || part.table.rows.length === 0) return [part];
  const [, rule = ''] = plainText([part]).split('\n', 2);
  if (rule.length <= TABLE_WIDTH) return [part];
  const { columns, rows } = part.table;
  return rows.map((row) => {
    const cells = columns.flatMap((label, at) =>
      plainCell(row[at] ?? null) ? { label, value: spansOf(row[at] ?? null) } : [],
    );
    return {
      line: cells.flatMap(({ label, value }, at) => [at > 0 ? ' · ' : '• ', { strong: `${label}:` }, ' ', ...value]),
    };
  });
}

const encodePiece = (piece: Piece) => ('isSmall' in piece ? SMALL_PRINT : '') + markUp(piece, markup);

function encodeSpan(span: Span): string {
  if (typeof span === 'string') return escapeText(span);
  if ('strong' in span) return `**${escapeText(span.strong)}**`;
  if ('mono' in span) return /[`\n]/.test(span.mono) ? escapeText(span.mono) : monospaced(span.mono);
  if ('time' in span) return `<t:${Math.floor(span.time / 1000)}:f>`;
  // A bracket or an address in the label would end the link, or keep Discord from making one.
  if ('link' in span) return `${escapeText(span.label)} ([open](<${span.link.replaceAll('>', '%3E')}>))`;
  const [, kind, id] = /^discord:(role:)?(\d+)$/.exec(span.person) ?? [];
  return id ? `<@${kind ? '&' : ''}${id}>` : escapeText(plainSpan(span));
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
