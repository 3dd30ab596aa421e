import type { Aggregate } from './input.ts';
import type { Analyser } from './scan.ts';
import { columnAt, quoted } from './sheet.ts';
import { Tally } from './tally.ts';

const FIGURES: Exclude<Aggregate, 'count'>[] = ['min', 'max', 'mean', 'sum'];

/** A row for each column. A doubtful column gets a note in place of its figures, and spoils no other. */
export const describe: Analyser = (sheet, { column }, numbers) => {
  const chosen = column ? [columnAt(sheet, column)] : [...sheet.columns.keys()];
  const columns = chosen.map((at) => ({ at, reader: numbers.lenient(at), tally: new Tally() }));
  let count = 0;
  return {
    add({ cells, line }) {
      count++;
      for (const { at, reader, tally } of columns) tally.add(cells[at] ?? '', line, reader);
    },
    finish() {
      const notes: string[] = [];
      const rows = columns.map(({ at, tally }) => {
        const name = sheet.columns[at] ?? '';
        const odd = tally.otherUnit ?? tally.text;
        const isMostlyNumbers = tally.numbers * 2 >= tally.filled;
        const misfit = odd && `${name} has ${quoted(odd.cell)} in ${sheet.unit} ${odd.line}, unlike its other values.`;
        const { code } = tally;
        const coded =
          code && `${name} has ${quoted(code.cell)} in ${sheet.unit} ${code.line}, which looks like a code.`;
        const doubt = isMostlyNumbers && (coded ?? misfit ?? numbers.doubt(at)?.message);
        if (doubt) notes.push(doubt);
        const figures = FIGURES.map((figure) => (doubt ? null : tally.result(figure)));
        return [name, code ? 'text' : tally.type, tally.filled, count - tally.filled, ...figures];
      });
      return {
        title: 'Columns',
        columns: ['column', 'type', 'filled', 'empty', ...FIGURES],
        rows,
        total: rows.length,
        notes,
      };
    },
  };
};
