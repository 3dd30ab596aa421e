import { parseNumber } from './numbers.ts';
import { type Cell, counted, distinct, invalid, MAX_COLUMNS, quoted, type Row, type Sheet } from './sheet.ts';

const SAMPLE_ROWS = 100;

/** Cells as they were saved, with the header somewhere among them. */
export type Grid = Omit<Sheet, 'columns'>;

const isFilled = (cell: Cell) => cell !== '';
const filled = ({ cells }: Row) => cells.filter(isFilled).length;
const extent = ({ cells }: Row) => cells.findLastIndex(isFilled) + 1;
const isNumber = (cell: Cell) => parseNumber(cell) !== undefined;

/** The rows below the header, without empty ones. A `headerLine` of 0 says that there is no header. */
export async function underHeader(grid: Grid, headerLine: number | undefined): Promise<Sheet> {
  const { name, unit } = grid;
  const sample: Row[] = [];
  for await (const batch of grid.batches()) {
    sample.push(...batch.filter(extent));
    if (sample.length >= SAMPLE_ROWS + (headerLine ?? 0)) break;
  }
  if (sample.length === 0) throw invalid(`${name} is empty.`);
  const header =
    headerLine === undefined
      ? findHeader(sample.slice(0, SAMPLE_ROWS), grid)
      : [{ line: 0, cells: [] }, ...sample].find(({ line }) => line === headerLine);
  if (!header) throw invalid(`${name} has nothing in ${unit} ${headerLine}; give another header_line.`);

  // A column without a name counts only where the header leaves room for it.
  const width = Math.min(header.cells.length || Infinity, Math.max(...sample.map(extent)));
  if (width > MAX_COLUMNS) throw invalid(`${name} has more than the ${MAX_COLUMNS} columns that can be read.`);
  const names = Array.from({ length: width }, (_, at) => `${header.cells[at] ?? ''}`.replace(/\s+/g, ' '));
  const titles = sample.filter(({ line }) => line < header.line).length;

  const isData = (row: Row) => {
    const reach = extent(row);
    if (row.line <= header.line || reach === 0) return false;
    if (reach > width) {
      throw invalid(
        `In ${name}, ${unit} ${row.line} has ${quoted(row.cells[reach - 1] ?? '')} beyond the header in ${unit} ${header.line}; name that column, put quotes round a value that holds the separator, or add header_line=N.`,
      );
    }
    // Exports that are joined, or cut into pages, repeat it.
    return width === 1 || !names.every((each, at) => each === row.cells[at]);
  };
  return {
    ...grid,
    columns: distinct(names.map((each, at) => each || `column ${at + 1}`)),
    notes: [...grid.notes, ...(titles > 0 ? [`Left out ${counted(titles, unit)} above the header.`] : [])],
    async *batches() {
      for await (const batch of grid.batches()) yield batch.filter(isData);
    },
  };
}

/** The first row that is about as wide as the data. What is narrower and above it is a title. */
function findHeader(sample: Row[], { name, unit }: Grid): Row | undefined {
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
  const header = hasTitle ? second : (sample.find((row) => extent(row) >= usual && filled(row) * 2 >= usual) ?? first);
  if (!header) return undefined;

  const rival = sample.find((row) => row.line < header.line && filled(row) > 1);
  const isYear = (cell: Cell) => /^(19|20)\d\d$/.test(`${cell}`);
  const value = header.cells.find((cell) => isNumber(cell) && (rival || !isYear(cell)));
  if (value === undefined) return header;
  throw invalid(
    `In ${name}, ${unit} ${header.line} would be the header but holds the number ${quoted(value)}; add header_line=${(rival ?? header).line} or the ${unit} that has the column names, or header_line=0 if none has.`,
  );
}
