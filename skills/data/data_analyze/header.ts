import { distinctKeys } from 'skillbot';
import { extent, findHeader, namedHeader } from './find-header.ts';
import type { Input } from './input.ts';
import { counted, invalid, MAX_COLUMNS, quoted, type Row, type Sheet } from './sheet.ts';

const SAMPLE_ROWS = 100;

/** Cells as they were saved, with the header somewhere among them. */
export type Grid = Omit<Sheet, 'columns'>;

/** The rows below the header, without empty ones. A `headerLine` of 0 says that there is no header. */
export async function underHeader(grid: Grid, headerLine: Input['header_line']): Promise<Sheet> {
  const { name, unit } = grid;
  const [from = 0, to = from] = `${headerLine ?? 0}`.split('-').map(Number);
  const sample: Row[] = [];
  for await (const batch of grid.batches()) {
    sample.push(...batch.filter(extent));
    if (sample.length >= SAMPLE_ROWS + to) break;
  }
  if (sample.length === 0) throw invalid(`${name} is empty.`);
  const top = sample.slice(0, SAMPLE_ROWS + to);
  const header = headerLine === undefined ? findHeader(top, grid) : namedHeader(top, grid, from, to);
  const [first, last] = [header.rows[0]?.line ?? 0, header.rows.at(-1)?.line ?? 0];

  // A column without a name counts only where the header leaves room for it.
  const room = Math.max(0, ...header.rows.map(({ cells }) => cells.length));
  const width = Math.min(room || Infinity, Math.max(...sample.map(extent)));
  if (width > MAX_COLUMNS) throw invalid(`${name} has more than the ${MAX_COLUMNS} columns that can be read.`);
  const labels = header.rows.map(({ cells }) => Array.from({ length: width }, (_, at) => `${cells[at] ?? ''}`));
  const titles = sample.filter(({ line }) => line < first).length;

  const isData = (row: Row) => {
    const reach = extent(row);
    if (row.line <= last || reach === 0) return false;
    if (reach > width) {
      throw invalid(
        `In ${name}, ${unit} ${row.line} has ${quoted(row.cells[reach - 1] ?? '')} beyond the header in ${unit} ${first}; name that column, put quotes round a value that holds the separator, or add header_line=N.`,
      );
    }
    // Exports that are joined, or cut into pages, repeat it.
    return width === 1 || !labels.some((names) => names.every((each, at) => each === `${row.cells[at] ?? ''}`));
  };
  return {
    ...grid,
    columns: distinctKeys(Array.from({ length: width }, (_, at) => nameOf(labels, at) || `column ${at + 1}`)),
    notes: [
      ...grid.notes,
      ...(titles > 0 ? [`Left out ${counted(titles, unit)} above the header.`] : []),
      ...header.notes,
    ],
    doubtful: header.doubtful,
    async *batches() {
      for await (const batch of grid.batches()) yield batch.filter(isData);
    },
  };
}

/** The top label, and those below it for as long as other columns share it: "amount", but "Q1 units" and "Q1 cost". */
function nameOf(labels: string[][], at: number): string {
  const parts: string[] = [];
  let peers = [...(labels[0]?.keys() ?? [])];
  for (const [depth, row] of labels.entries()) {
    // A merged cell is saved in its first column, and spans the columns that have labels below it.
    const spans = (column: number) => !row[column] && labels.slice(depth + 1).some((lower) => lower[column]);
    const labelAt = (column: number): string => (spans(column) ? labelAt(column - 1) : (row[column] ?? ''));
    const label = labelAt(at);
    if (!label) continue;
    parts.push(label);
    peers = peers.filter((column) => labelAt(column) === label);
    if (peers.length === 1) break;
  }
  return parts.join(' ').replace(/\s+/g, ' ');
}
