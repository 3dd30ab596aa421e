import { isYear, looksLikeDate } from './dates.ts';
import { parseNumber } from './numbers.ts';
import { type Cell, invalid, quoted, type Row, type Sheet, wordsOf } from './sheet.ts';

const MAX_HEADER_ROWS = 5;
/** What people and spreadsheets write for a missing value. */
const PLACEHOLDER = /^(?:n\/?a|n\.a\.|nan|null|none|nil|tbd|unknown|missing|[-–—?.]+|#[a-z].+)$/i;
/** The unit in a financial table: $000 or (000). */
const THOUSANDS = /^[^\d.,]+000\D*$/;

type Place = Pick<Sheet, 'name' | 'unit'>;

export interface Header extends Pick<Sheet, 'notes' | 'doubtful'> {
  rows: Row[];
}

const isFilled = (cell: Cell) => cell !== '';
const filled = ({ cells }: Row) => cells.filter(isFilled).length;
export const extent = ({ cells }: Row) => cells.findLastIndex(isFilled) + 1;
const isNumber = (cell: Cell) => parseNumber(cell) !== undefined;
const isValue = (cell: Cell) => (isNumber(cell) && !THOUSANDS.test(`${cell}`)) || looksLikeDate(cell);
const isLabel = (cell: Cell) => isFilled(cell) && !isValue(cell);
const endsInColon = (cell: Cell | undefined) => /[:：]$/.test(`${cell}`);
/** Such as "Exported:, today". */
const isCaption = ({ cells }: Row) => endsInColon(cells[0]) && !endsInColon(cells[1]);

/** Whether most of what the rows have in a column passes the test. */
function mostly(rows: Row[], at: number, test: (cell: Cell) => boolean): boolean {
  const cells = rows.map((row) => row.cells[at] ?? '').filter(isFilled);
  return cells.filter(test).length * 2 > cells.length;
}

/** The lines that the person named, which are taken at their word. */
export function namedHeader(sample: Row[], { name, unit }: Place, from: number, to: number): Header {
  const rows = sample.filter(({ line }) => line >= from && line <= to);
  const [header] = rows;
  if (to < from || (from === 0 && to > 0)) throw invalid('Give header_line as a line, or as lines such as 1-2.');
  if (from === 0) return { rows: [], notes: [] };
  if (!header) throw invalid(`${name} has nothing in ${unit} ${from}; give another header_line.`);
  const last = labelRows(
    header,
    sample.filter(({ line }) => line > to),
  ).at(-1);
  const way = `add header_line=${from}-${last?.line} if it is part of the header`;
  return { rows, notes: last ? [`Took ${unit} ${last.line} (${wordsOf(last)}) as data; ${way}.`] : [] };
}

/** Throws if another row could as well be the header, and says which it took if the data do not bear it out. */
export function findHeader(sample: Row[], { name, unit }: Place): Header {
  const header = firstWideRow(sample);
  if (!header) return { rows: [], notes: [] };
  const { line, cells } = header;
  const below = sample.filter((row) => row.line > line);
  const rival = sample.findLast((row) => row.line < line && filled(row) > 1);
  const show = (row: Row) => `${unit} ${row.line} (${wordsOf(row)})`;

  // Years and dates can name columns, but not columns of years or dates.
  const value = cells.find((cell, at) =>
    isYear(cell)
      ? mostly(below, at, isYear)
      : isNumber(cell) || (looksLikeDate(cell) && mostly(below, at, looksLikeDate)),
  );
  if (value !== undefined) {
    throw invalid(
      `In ${name}, ${unit} ${line} would be the header but holds the ${isNumber(value) ? 'number' : 'date'} ${quoted(value)}; add header_line=${(rival ?? header).line} or the ${unit} that has the column names, or header_line=0 if none has.`,
    );
  }

  const question = (upper: Row, lower: Row, last: Row) =>
    `In ${name}, ${show(upper)} and ${show(lower)} could each hold column names; add header_line=${upper.line}-${last.line} if both do, header_line=${upper.line} if only the first does, or header_line=${lower.line} if the first is a title.`;
  const more = labelRows(header, below);
  const [next, last] = [more[0], more.at(-1)];
  const isBorneOut = cells.some((cell, at) => isLabel(cell) && mostly(below, at, isValue));
  if (rival && !isTitle(rival, header, isBorneOut)) throw invalid(question(rival, header, last ?? header));
  if (next && last) {
    const way = `add header_line=${line}-${last.line} if ${show(next)} is part of it, or header_line=${next.line} if that is the header`;
    const doubtful = { line: next.line, question: question(header, next, last) };
    return { rows: [header], notes: [`Took ${unit} ${line} as the header; ${way}.`], doubtful };
  }
  if (below.length === 0 || (isBorneOut && !rival)) return { rows: [header], notes: [] };
  const ways = rival
    ? `header_line=${rival.line} if ${show(rival)} is`
    : `header_line=0 if there is none, or header_line=${line}-${below[0]?.line} if it has two rows`;
  return { rows: [header], notes: [`Took ${show(header)} as the header; add ${ways}.`] };
}

/** The first row that is about as wide as the data. */
function firstWideRow(sample: Row[]): Row | undefined {
  const lower = sample.slice(Math.floor(sample.length / 2)).map(extent);
  const often = (value: number) => lower.filter((other) => other === value).length;
  const [usual = 1] = lower.toSorted((a, b) => often(b) - often(a) || b - a);
  const [first, second, third] = sample;
  // Above a single column, only the gap tells a title.
  const hasTitle =
    usual === 1 &&
    first &&
    second &&
    second.line > first.line + 1 &&
    extent(first) === 1 &&
    !second.cells.some(isNumber) &&
    third?.cells.some(isNumber);
  return hasTitle
    ? second
    : (sample.find((row) => extent(row) >= usual && filled(row) * 2 >= usual && !isCaption(row)) ?? first);
}

/** A narrower row is a title if it stands apart, or is a name with its value. */
function isTitle(row: Row, header: Row, isBorneOut: boolean): boolean {
  if (row.line < header.line - 1 || isCaption(row)) return true;
  const isPair = extent(row) === 2 && filled(header) === extent(header);
  // A header has a field for each column, even if some are empty.
  const isShort = row.cells.length * 2 <= extent(header);
  return isPair && (row.cells.some(isValue) || (isBorneOut && isShort));
}

/** The rows right below the header that look like more labels: units, translations, the parts of a merged cell. */
function labelRows(header: Row, below: Row[]): Row[] {
  const isLabelRow = (row: Row, index: number) => {
    const data = below.slice(index + 1);
    if (data.length === 0 || row.cells.some((cell) => isValue(cell) && !isYear(cell))) return false;
    const isSpanned = (at: number) => at > 0 && [header.cells[at - 1], ''].includes(header.cells[at] ?? '');
    const isNew = (cell: Cell, at: number) => isFilled(cell) && !data.some(({ cells }) => cells[at] === cell);
    if (index === 0 && row.cells.some((cell, at) => isSpanned(at) && isFilled(cell))) {
      // Unless it repeats below, as a name in the data does.
      if (row.cells.every((cell, at) => !isFilled(cell) || isNew(cell, at))) return true;
    }
    if (row.cells.some((cell, at) => isYear(cell) && mostly(data, at, isYear))) return false;
    return row.cells.some((cell, at) => {
      if (!isLabel(cell) || !isNew(cell, at) || PLACEHOLDER.test(`${cell}`)) return false;
      const isEcho = `${cell}`.toLowerCase() === `${header.cells[at]}`.toLowerCase();
      return isEcho || mostly(data, at, isValue);
    });
  };
  // A header that is merely repeated is left out later.
  const isRepeat = (row: Row) => row.cells.join() === header.cells.join();
  const candidates = below.slice(0, MAX_HEADER_ROWS - 1);
  const end = candidates.findIndex((row, index) => isRepeat(row) || !isLabelRow(row, index));
  return end < 0 ? candidates : candidates.slice(0, end);
}
