import type { Input } from './input.ts';
import { type Mark, NumberColumn } from './numbers.ts';
import { invalid, type Row, type Sheet, wordsOf } from './sheet.ts';
import type { Value } from './tally.ts';
import { TotalsWatch } from './totals.ts';
import { compileWhere } from './where.ts';

export const MAX_RESULT_ROWS = 1000;

export interface Findings {
  title: string;
  columns: string[];
  rows: Value[][];
  /** How many rows there would be without a limit. */
  total: number;
  notes: string[];
}

export interface Numbers {
  /** A column's number in the current row. Any doubt about that column stops the analysis. */
  strict(at: number): NumberColumn;
  /** The same, for an analysis that deals with the doubt itself. */
  lenient(at: number): NumberColumn;
  doubt(at: number): Error | undefined;
}

/** One kind of question. It is shown each row that counts. */
export interface Analysis {
  /** The column that a totals row would add up. */
  summed?: NumberColumn | undefined;
  add(row: Row): void;
  finish(): Findings;
}

export type Analyser = (sheet: Sheet, input: Input, numbers: Numbers) => Analysis;

export interface Scanned extends Findings {
  read: number;
  matched: number;
}

/** One pass over the rows, or two if a column's decimal mark shows only after it was needed. */
export async function scan(sheet: Sheet, input: Input, analyser: Analyser, commas: number[] = []): Promise<Scanned> {
  const readers = new Map<number, NumberColumn>();
  const strict = new Set<number>();
  const numbers: Numbers = {
    lenient(at) {
      const mark: Mark | undefined = commas.includes(at) ? 'comma' : input.decimal;
      const reader = readers.get(at) ?? new NumberColumn(mark);
      readers.set(at, reader);
      return reader;
    },
    strict(at) {
      strict.add(at);
      return numbers.lenient(at);
    },
    doubt: (at) => readers.get(at)?.doubt(sheet, sheet.columns[at] ?? '', Boolean(input.rows)),
  };
  const filter = compileWhere(input.where, sheet, numbers.strict);
  // For rows that may not be data, which must not teach the real filter a unit.
  const trial = compileWhere(input.where, sheet, numbers.strict);
  const analysis = analyser(sheet, input, numbers);
  const watch = input.rows || input.totals === 'keep' ? undefined : new TotalsWatch(sheet, analysis.summed);
  const reading = [...readers];
  const skipped: number[] = [];
  let [read, matched] = [0, 0];

  function take(row: Row, isLast: boolean): void {
    // Also in rows that are filtered out, which may be the ones that show the decimal mark.
    for (const [at, reader] of reading) reader.read(row.cells[at] ?? '', row.line);
    if (watch?.suspects(row, isLast)) {
      if (!input.totals && mayCount(row)) throw totalsRow(sheet, row);
      skipped.push(row.line);
      return;
    }
    if (row.line === sheet.doubtful?.line && mayCount(row)) throw invalid(sheet.doubtful.question);
    read++;
    filter.see(row);
    if (!filter.test(row)) return;
    matched++;
    analysis.add(row);
  }

  function mayCount(row: Row): boolean {
    try {
      return trial.test(row);
    } catch {
      return true;
    }
  }

  let previous: Row | undefined;
  for await (const batch of sheet.batches()) {
    for (const row of batch) {
      if (previous) take(previous, false);
      previous = row;
    }
  }
  if (previous) take(previous, true);

  const misread = reading.flatMap(([at, reader]) => (reader.misread ? at : []));
  if (misread.length > 0) return scan(sheet, input, analyser, misread);
  const doubt = [...strict].map(numbers.doubt).find(Boolean);
  if (doubt) throw doubt;
  const assumed = filter.finish();
  const findings = analysis.finish();
  const places = `${skipped.slice(0, 10).join(', ')}${skipped.length > 10 ? ` and ${skipped.length - 10} more` : ''}`;
  const leftOut = skipped.length > 0 ? [`Left out as totals or notes: ${sheet.unit} ${places}.`] : [];
  return { ...findings, notes: [...assumed, ...findings.notes, ...leftOut], read, matched };
}

function totalsRow({ name, unit }: Sheet, row: Row): Error {
  return invalid(
    `In ${name}, ${unit} ${row.line} (${wordsOf(row)}) looks like a total or a note; add totals=skip to leave such rows out, or totals=keep to count them.`,
  );
}
