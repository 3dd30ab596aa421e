import type { Table } from 'skillbot';
import type { Scanned } from './scan.ts';
import { counted } from './sheet.ts';
import type { Value } from './tally.ts';

export function headingOf({ title, read, matched }: Scanned, name: string, where: string | undefined): string {
  const rows = where ? `${matched.toLocaleString('en')} of ${counted(read, 'row')}` : counted(read, 'row');
  return `${title} in ${name}${where ? ` where ${where.replace(/\s+/g, ' ')}` : ''} (${rows})`;
}

/** With the figures in the last column lined up as money is: 12.50 and 3.00, not 12.5 and 3. */
export function withCents(rows: Value[][]): Value[][] {
  const hasFractions = rows.some((row) => /^-?\d+\.\d+$/.test(`${row.at(-1)}`));
  const pad = (value: Value) =>
    `${value}`.replace(/^(-?\d+)(?:\.(\d))?$/, (_, whole, tenth = 0) => `${whole}.${tenth}0`);
  return rows.map((row) => (hasFractions && row.at(-1) !== null ? row.with(-1, pad(row.at(-1) ?? null)) : row));
}

export const labelOf = (row: Value[]) =>
  row
    .slice(0, -1)
    .map((key) => key ?? '(empty)')
    .join(', ');

/** Plain lines that read well in any font. */
export function summaryOf(
  heading: string,
  { columns, rows }: Table,
  total: number,
  figures: Value[][] | undefined,
): string {
  if (figures && columns.length === 1) return `${heading}: ${figures[0]?.[0] ?? 'no values'}`;
  const fields = (row: Table['rows'][number]) =>
    row.flatMap((value, at) => (value === null ? [] : `${columns[at]}: ${value}`)).join(', ');
  const lines = (figures?.map((row) => `${labelOf(row)}: ${row.at(-1) ?? 'no values'}`) ?? rows.map(fields)).map(
    (line) => `- ${line.replace(/\s+/g, ' ')}`,
  );
  const more = total > lines.length ? [`… and ${(total - lines.length).toLocaleString('en')} more.`] : [];
  return lines.length === 0 ? `${heading}: none.` : [`${heading}:`, ...lines, ...more].join('\n');
}
