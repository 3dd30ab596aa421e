import type { Part, Span } from '../core/base/content.ts';
import { plainText, spansOf } from '../core/base/content.ts';

/** Pieces that are each within the limit once encoded. Cuts fall at line ends where they can, never inside a character. */
export function split(text: string, limit: number, encode: (piece: string) => string): string[] {
  const pieces: string[] = [];
  for (let rest = text; rest; ) {
    let end = Math.min(rest.length, limit);
    for (let size = encode(rest.slice(0, end)).length; size > limit; size = encode(rest.slice(0, end)).length) {
      end = Math.floor((end * limit) / size);
    }
    const newline = end < rest.length ? rest.lastIndexOf('\n', end) : -1;
    if (newline > end / 2) end = newline;
    else if (end < rest.length && /[\udc00-\udfff]/.test(rest.charAt(end))) end -= 1;
    pieces.push(rest.slice(0, end));
    rest = rest.slice(end === newline ? end + 1 : end);
  }
  return pieces;
}

/** What any platform can show: a line, in small print or not, or code. */
export type Piece = { line: Span[]; isSmall?: boolean } | Extract<Part, { code: string }>;

/** A platform's markup. */
export interface Markup {
  span(span: Span): string;
  code(text: string): string;
}

export const markUp = (piece: Piece, markup: Markup) =>
  'code' in piece ? markup.code(piece.code) : piece.line.map(markup.span).join('');

/** A part as pieces that are each within the limit in this markup. */
export function piecesOf(part: Part, limit: number, markup: Markup): Piece[] {
  const lines = (spans: Span[], isSmall = false) =>
    pack(
      spans.flatMap((span) => splitSpan(span, limit, markup)),
      limit,
      (span) => markup.span(span).length,
    )
      .filter((line) => line.length > 0)
      .map((line): Piece => ({ line, ...(isSmall && { isSmall }) }));
  if (typeof part === 'string' || 'steps' in part) return lines([plainText([part])]);
  if ('line' in part) return lines(part.line);
  if ('note' in part) return lines(part.note, true);
  if ('fields' in part)
    return lines(
      part.fields.flatMap(({ label, value }, at) => [
        at > 0 ? '\n' : '',
        { strong: `${label}:` },
        ' ',
        ...spansOf(value),
      ]),
    );
  return split(plainText([part]), limit, markup.code).map((code) => ({
    code,
    ...('whole' in part && { whole: part.whole }),
  }));
}

function splitSpan(span: Span, limit: number, markup: Markup): Span[] {
  const cut = (text: string, wrap: (piece: string) => Span) =>
    split(text, limit, (piece) => markup.span(wrap(piece))).map(wrap);
  if (typeof span === 'string') return cut(span, (piece) => piece);
  if ('strong' in span) return cut(span.strong, (strong) => ({ strong }));
  if ('mono' in span) return cut(span.mono, (mono) => ({ mono }));
  return markup.span(span).length <= limit ? [span] : cut(plainText([{ line: [span] }]), (piece) => piece);
}

/** Fills pages in order. There is always at least one. */
export function pack<T>(items: T[], capacity: number, sizeOf: (item: T) => number): T[][] {
  const pages: T[][] = [];
  let page: T[] = [];
  let used = 0;
  for (const item of items) {
    if (page.length > 0 && used + sizeOf(item) > capacity) {
      pages.push(page);
      [page, used] = [[], 0];
    }
    page.push(item);
    used += sizeOf(item);
  }
  return [...pages, page];
}

/** A zero-width space keeps backticks in the text from closing the fence. */
export const fenced = (code: string) => `\`\`\`\n${code.replace(/`{3,}/g, (run) => [...run].join('\u200b'))}\n\`\`\``;

export const monospaced = (text: string) => (/[`\n]/.test(text) ? text : `\`${text}\``);
