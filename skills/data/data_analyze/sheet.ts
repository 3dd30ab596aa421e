import { SkillError } from 'skillbot';

export const MAX_COLUMNS = 500;
const MAX_LISTED = 40;

/** Trimmed text, which is empty for no value. A number only where the format says that it is one. */
export type Cell = string | number;

export interface Row {
  /** Where a person would look for it, counted from 1. */
  line: number;
  cells: Cell[];
}

/** A cell that a message may name. */
export interface Sighting {
  line: number;
  cell: Cell;
}

/** Rows from the top, a few at a time, so that the bot can do other work between them. */
export type Batches = () => AsyncIterable<Row[]>;

/** What every format comes to. */
export interface Sheet {
  name: string;
  /** The word for a row's place, in messages. */
  unit: 'line' | 'row' | 'record';
  columns: string[];
  batches: Batches;
  /** What was left out in getting here. */
  notes: string[];
  /** A row below the header that may be more of the header, and what to ask if it would count. */
  doubtful?: { line: number; question: string } | undefined;
}

export const invalid = (message: string) => new SkillError('invalid', message);

export const quoted = (cell: Cell) => `"${`${cell}`.length > 40 ? `${`${cell}`.slice(0, 40)}…` : cell}"`;

export const wordsOf = ({ cells }: Row) => quoted(cells.filter((cell) => cell !== '').join(' '));

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

export const listed = (columns: string[]) =>
  `${columns.slice(0, MAX_LISTED).join(', ')}${columns.length > MAX_LISTED ? ` and ${columns.length - MAX_LISTED} more` : ''}`;

/** The index of a column, however the person spaced or capitalised its name. */
export function columnAt({ name, columns, notes }: Sheet, wanted: string): number {
  if (columns.includes(wanted)) return columns.indexOf(wanted);
  const fold = (text: string) =>
    text
      .normalize('NFKC')
      .toLowerCase()
      .replace(/[\s_"'`“”-]+/g, '');
  const [found, another] = columns.filter((column) => fold(column) === fold(wanted));
  if (found && !another) return columns.indexOf(found);
  const lack = `${name} has no column ${quoted(wanted)}; its columns are ${listed(columns)}.`;
  // The notes tell of other sheets and of skipped lines, where the column may be.
  throw invalid([lack, ...notes].join(' '));
}
