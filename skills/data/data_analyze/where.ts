import { compareDates } from './compare-dates.ts';
import { compareNumbers } from './compare-numbers.ts';
import { type Comparison, type Condition, parseWhere, placeOf } from './condition.ts';
import { dateOf, isYear, looksLikeDate } from './dates.ts';
import { type NumberColumn, parseNumber } from './numbers.ts';
import { type Cell, invalid, quoted, type Row, type Sheet, type Sighting } from './sheet.ts';
import { explainAllMatch, explainNoMatch } from './unmatched.ts';

const SAMPLE_CELLS = 100;

type Numbers = (at: number) => NumberColumn;

export interface Filter {
  /** Called for every row of data, before `test`. */
  see(row: Row): void;
  test(row: Row): boolean;
  /** Says what was assumed, or throws if a condition turns out not to fit its column. */
  finish(): string[];
}

/** Conditions joined by `and` and `or`, of which `and` binds tighter. `numbers` gives a column's current number. */
export function compileWhere(where: string | undefined, sheet: Sheet, numbers: Numbers): Filter {
  const options = (where ? parseWhere(where, sheet) : [[]]).map((all) => all.map((each) => filterOf(each, numbers)));
  const filters = options.flat();
  return {
    see(row) {
      for (const filter of filters) filter.see(row);
    },
    test: (row) => options.some((all) => all.every((filter) => filter.test(row))),
    finish: () => [...new Set(filters.flatMap((filter) => filter.finish()))],
  };
}

function filterOf(condition: Condition, numbers: Numbers): Filter {
  const { at, isNegated } = condition;
  const comparison = comparisonOf(condition, numbers);
  // A second one searches the whole column, since the first meets only the rows that earlier conditions let through.
  const search = comparisonOf(condition, numbers);
  const sample: Sighting[] = [];
  let [isFound, isMissed] = [false, false];
  return {
    see({ cells, line }) {
      const cell = cells[at] ?? '';
      if (sample.length < SAMPLE_CELLS && cell !== '') sample.push({ cell, line });
      if (isFound && isMissed) return;
      const verdict = search.judge(cell, line);
      isFound ||= verdict === true;
      isMissed ||= verdict === false && cell !== '';
    },
    test({ cells, line }) {
      const cell = cells[at] ?? '';
      const verdict = comparison.judge(cell, line);
      if (typeof verdict === 'string') throw invalid(`${placeOf(condition, { cell, line })}, ${verdict}.`);
      return verdict !== isNegated;
    },
    finish: () => [
      ...(comparison.finish?.(isFound) ?? []),
      ...(!isFound ? explainNoMatch(condition, sample) : isMissed ? [] : explainAllMatch(condition, sample)),
    ],
  };
}

function comparisonOf(condition: Condition, numbers: Numbers): Comparison {
  const { at, operator, value } = condition;
  if (operator === 'is empty') return { judge: (cell) => cell === '' };
  if (operator === 'is number') {
    const read = numbers(at);
    return { judge: () => read.digits !== undefined };
  }
  if (operator === 'contains') return compareText(condition);
  const date = dateOf(value);
  if (date) return compareDates(condition, date);

  const written = condition.isQuoted && operator === '=' ? undefined : parseNumber(value);
  if (!written && operator !== '=') {
    throw invalid(`${operator} needs a number or a date such as 2024-03-31, not ${quoted(value)}.`);
  }
  const comparison = written ? compareNumbers(condition, written, numbers(at)) : compareText(condition);
  if (!isYear(value)) return comparison;
  const year = compareDates(condition, value);
  return { ...comparison, judge: (cell, line) => (looksLikeDate(cell) ? year : comparison).judge(cell, line) };
}

function compareText({ operator, value }: Condition): Comparison {
  const fold = (cell: Cell) => `${cell}`.normalize('NFKC').toLowerCase();
  const folded = fold(value);
  return { judge: operator === '=' ? (cell) => fold(cell) === folded : (cell) => fold(cell).includes(folded) };
}
