import stringWidth from 'string-width';
import { z } from 'zod';

const Marked = z.union([
  z.object({ strong: z.string() }),
  z.object({ mono: z.string() }),
  /** A person or a group. The name is filled in when it is posted. */
  z.object({ person: z.string(), name: z.string().optional() }),
  z.object({ time: z.number() }),
  z.object({ link: z.string().regex(/^https?:\/\/\S+$/), label: z.string() }),
]);
const Span = z.union([z.string(), Marked]);
export type Span = z.infer<typeof Span>;

const Value = z.union([z.string(), z.number(), z.boolean(), z.null()]);

export const Table = z.object({ columns: z.array(z.string()), rows: z.array(z.array(Value)) });
export type Table = z.infer<typeof Table>;

const Cell = z.union([Value, Marked, z.array(Span)]);
export type Cell = z.infer<typeof Cell>;

/** A table whose cells may also hold people, times and links. */
const Grid = Table.extend({ rows: z.array(z.array(Cell)) });
export type Grid = z.infer<typeof Grid>;

export const Labelled = z.object({ label: z.string(), value: Cell });
export type Labelled = z.infer<typeof Labelled>;

export const ListedStep = z.object({
  label: z.string(),
  state: z.enum(['idle', 'running', 'waiting', 'done', 'partial', 'failed', 'skipped']),
  /** The state in words, unless it goes without saying. */
  note: z.string().optional(),
});
export type ListedStep = z.infer<typeof ListedStep>;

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
  /** What is `whole` must not be folded away. */
  z.object({ code: z.string(), whole: z.boolean().optional() }),
  z.object({ line: z.array(Span) }),
  /** A line in small print. */
  z.object({ note: z.array(Span) }),
  z.object({ fields: z.array(Labelled) }),
  z.object({ table: Grid }),
  z.object({ steps: z.array(ListedStep) }),
  z.object({ file: Attachment }),
]);
export type Part = z.infer<typeof Part>;

/** A sentence with people, times or emphasis in it: line`Approved by ${{ person }}.` */
export function line(words: TemplateStringsArray, ...values: (Span | Span[])[]): { line: Span[] } {
  return { line: words.flatMap((text, index) => [text, values[index] ?? []].flat()).filter((span) => span !== '') };
}

export const note = (...written: Parameters<typeof line>): Part => ({ note: line(...written).line });

export function people(ids: string[]): Span[] {
  return ids.flatMap((person, index) => (index === 0 ? [{ person }] : [', ', { person }]));
}

export const spansOf = (cell: Cell): Span[] =>
  cell === null ? [] : typeof cell === 'object' ? [cell].flat() : [`${cell}`];

/** A copy with each person put through `change`. */
export function mapPeople(parts: Part[], change: (span: Extract<Span, { person: string }>) => Span): Part[] {
  const span = (each: Span) => (typeof each === 'object' && 'person' in each ? change(each) : each);
  const cell = (each: Cell) => (typeof each === 'object' && each !== null ? spansOf(each).map(span) : each);
  return parts.map((part) => {
    if (typeof part === 'string') return part;
    if ('line' in part) return { line: part.line.map(span) };
    if ('note' in part) return { note: part.note.map(span) };
    if ('fields' in part) return { fields: part.fields.map(({ label, value }) => ({ label, value: cell(value) })) };
    return 'table' in part ? { table: { ...part.table, rows: part.table.rows.map((row) => row.map(cell)) } } : part;
  });
}

export function peopleIn(parts: Part[]): string[] {
  const found = new Set<string>();
  mapPeople(parts, (span) => found.add(span.person) && span);
  return [...found];
}

export function plainSpan(span: Span): string {
  if (typeof span === 'string') return span;
  if ('time' in span) return `${new Date(span.time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  if ('link' in span) return span.label;
  return 'person' in span ? (span.name ?? span.person) : 'mono' in span ? span.mono : span.strong;
}

export const plainCell = (cell: Cell): string => spansOf(cell).map(plainSpan).join('');

export const plainText = (parts: Part[]): string => parts.map(plainPart).join('\n');

const MARKS = { idle: '○', running: '◐', waiting: '?', done: '✓', partial: '!', failed: '✗', skipped: '–' };

function plainPart(part: Part): string {
  if (typeof part === 'string') return part;
  if ('line' in part) return plainCell(part.line);
  if ('note' in part) return plainCell(part.note);
  if ('fields' in part) return part.fields.map(({ label, value }) => `${label}: ${plainCell(value)}`).join('\n');
  if ('steps' in part)
    return part.steps.map(({ label, state, note }) => `${MARKS[state]} ${label}${note ? `: ${note}` : ''}`).join('\n');
  return 'code' in part ? part.code : 'table' in part ? aligned(part.table) : `[${part.file.name}]`;
}

export const numericColumns = ({ columns, rows }: Grid): boolean[] =>
  columns.map((_, at) => rows.every((row) => /^(-?[\d.,]+%?)?$/.test(plainCell(row[at] ?? null))));

/** For a fixed-width font, with numbers to the right. */
function aligned(table: Grid): string {
  const { columns, rows } = table;
  const grid = [columns, ...rows].map((row) =>
    columns.map((_, at) => plainCell(row[at] ?? null).replace(/[\t\r\n]+/g, ' ')),
  );
  const widths = columns.map((_, at) => grid.reduce((widest, row) => Math.max(widest, stringWidth(row[at] ?? '')), 1));
  const numeric = numericColumns(table);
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

/** What every platform takes in one upload. */
export const MAX_ATTACHMENT_BYTES = 10 * 2 ** 20;

export const filesIn = (parts: Part[]) =>
  parts.flatMap((part) => (typeof part === 'object' && 'file' in part ? part.file : []));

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
    return start ? [typeof part === 'object' && ('code' in part || 'table' in part) ? { code: start } : start] : [];
  });
  return [...kept, `[cut: ${total - limit} more characters]`];
}
