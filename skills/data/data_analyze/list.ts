import { type Analyser, MAX_RESULT_ROWS } from './scan.ts';
import { columnAt } from './sheet.ts';
import type { Value } from './tally.ts';

const MAX_RESULT_LENGTH = 500_000;

/** The rows that match, as they were written. */
export const list: Analyser = (sheet, { column }) => {
  const chosen = column ? [columnAt(sheet, column)] : [...sheet.columns.keys()];
  const rows: Value[][] = [];
  let [total, length] = [0, 0];
  return {
    add({ cells }) {
      total++;
      if (rows.length >= MAX_RESULT_ROWS || length > MAX_RESULT_LENGTH) return;
      const row = chosen.map((at) => (cells[at] === '' ? null : (cells[at] ?? null)));
      length += row.join().length;
      rows.push(structuredClone(row));
    },
    finish: () => ({ title: 'Rows', columns: chosen.map((at) => sheet.columns[at] ?? ''), rows, total, notes: [] }),
  };
};
