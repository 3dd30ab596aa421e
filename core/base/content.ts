import stringWidth from 'string-width';
import { z } from 'zod';

const Span = z.union([
  z.string(),
  z.object({ strong: z.string() }),
  z.object({ mono: z.string() }),
  z.object({ person: z.string() }),
  z.object({ time: z.number() }),
]);
export type Span = z.infer<typeof Span>;

const Cell = z.union([z.string(), z.number(), z.boolean(), z.null()]);

export const Table = z.object({ columns: z.array(z.string()), rows: z.array(z.array(Cell)) });
export type Table = z.infer<typeof Table>;

/** A file that came with a message, or that a skill made. `source` says where its bytes are. */
export const Attachment = z.object({ name: z.string(), size: z.number(), source: z.string() });
export type Attachment = z.infer<typeof Attachment>;

export const PASTED = 'text:';

/** Cells that were pasted into a message. They are few, so the attachment holds them itself. */
export const pastedFile = (name: string, text: string): Attachment => ({
  name,
  size: Buffer.byteLength(text),
  source: PASTED + text,
});

/** What the bot says, free of any platform's markup. Every string is literal: a surface escapes it. */
export const Part = z.union([
  z.string(),
  z.object({ code: z.string() }),
  z.object({ line: z.array(Span) }),
  z.object({ table: Table }),
  z.object({ file: Attachment }),
]);
export type Part = z.infer<typeof Part>;

/** A sentence with people, times or emphasis in it: line`Approved by ${{ person }}.` */
export function line(words: TemplateStringsArray, ...values: (Span | Span[])[]): Part {
  return { line: words.flatMap((text, index) => [text, values[index] ?? []].flat()).filter((span) => span !== '') };
}

export function people(ids: string[]): Span[] {
  return ids.flatMap((person, index) => (index === 0 ? [{ person }] : [', ', { person }]));
}

export function plainSpan(span: Span): string {
  if (typeof span === 'string') return span;
  if ('time' in span) return `${new Date(span.time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  return 'person' in span ? span.person : 'mono' in span ? span.mono : span.strong;
}

export const plainText = (parts: Part[]): string => parts.map(plainPart).join('\n');

function plainPart(part: Part): string {
  if (typeof part === 'string') return part;
  if ('line' in part) return part.line.map(plainSpan).join('');
  return 'code' in part ? part.code : 'table' in part ? aligned(part.table) : `[${part.file.name}]`;
}

/** For a fixed-width font, with numbers to the right. */
function aligned({ columns, rows }: Table): string {
  const grid = [columns, ...rows].map((row) => columns.map((_, at) => `${row[at] ?? ''}`.replace(/[\t\r\n]+/g, ' ')));
  const widths = columns.map((_, at) => grid.reduce((widest, row) => Math.max(widest, stringWidth(row[at] ?? '')), 1));
  const numeric = columns.map((_, at) => grid.slice(1).every((row) => /^(-?[\d.,]+%?)?$/.test(row[at] ?? '')));
  const pad = (text: string, at: number) => {
    const blanks = ' '.repeat((widths[at] ?? 0) - stringWidth(text));
    return numeric[at] ? blanks + text : text + blanks;
  };
  const rule = widths.map((width) => '-'.repeat(width));
  return grid
    .toSpliced(1, 0, rule)
    .map((row) => row.map(pad).join('  ').trimEnd())
    .join('\n');
}

/** At most `limit` long, ending in an ellipsis if it was cut. */
export function abridge(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Spells out characters that could hide or reorder what an approver reads, or act as control codes. Joiners stay. */
export function visible(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(/[[\p{Cc}\p{Cf}]--[\n\t\u200c\u200d]]/gv, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/** The start of a long text, with a note of how much is missing. */
export function clip(parts: Part[], limit: number): Part[] {
  const total = plainText(parts).length;
  if (total <= limit) return parts;
  let room = limit;
  const kept = parts.flatMap((part): Part[] => {
    const text = plainText([part]);
    const start = text.slice(0, Math.max(room, 0)).replace(/[\ud800-\udbff]$/, '');
    room -= text.length + 1;
    if (start === text) return [part];
    return start ? [typeof part === 'string' || 'line' in part ? start : { code: start }] : [];
  });
  return [...kept, `[cut: ${total - limit} more characters]`];
}
