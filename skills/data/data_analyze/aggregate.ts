import { distinctKeys } from 'skillbot';
import { dateOf } from './dates.ts';
import type { Aggregate, Input } from './input.ts';
import { Exact, parseNumber } from './numbers.ts';
import { type Analyser, MAX_RESULT_ROWS } from './scan.ts';
import { type Cell, columnAt, counted, invalid, listed, quoted, type Sheet } from './sheet.ts';
import { Tally, type Value } from './tally.ts';

const MAX_GROUPS = 20_000;
const MAX_KEY_LENGTH = 500;
const TITLES = { count: 'Count of', sum: 'Total', mean: 'Mean', min: 'Lowest', max: 'Highest' };

interface Group {
  rows: number;
  tally: Tally;
}

/** One figure for each group, or one for all rows. */
export const aggregate: Analyser = (sheet, input, numbers) => {
  const kind = input.aggregate ?? (input.column ? 'sum' : 'count');
  if (kind !== 'count' && !input.column) {
    throw invalid(`Say which column to take the ${kind} of: ${listed(sheet.columns)}.`);
  }
  const at = input.column && input.column !== '*' ? columnAt(sheet, input.column) : undefined;
  const column = at === undefined ? 'rows' : (sheet.columns[at] ?? '');
  const summed = at === undefined || kind === 'count' ? undefined : numbers.strict(at);
  const by = groupColumns(sheet, input);
  const names = by.map((each) => sheet.columns[each] ?? '');
  const groups = new Map<string, Group>(by.length > 0 ? [] : [['', { rows: 0, tally: new Tally() }]]);
  let empty = 0;

  function groupOf(written: string, line: number): Group {
    if (written.length > MAX_KEY_LENGTH) {
      throw invalid(
        `In ${sheet.unit} ${line}, ${names.join(', ')} is over the ${MAX_KEY_LENGTH} characters of a group.`,
      );
    }
    // A copy, because a slice would keep its whole piece of the file in memory.
    const key = structuredClone(written.normalize());
    const group = groups.get(key) ?? { rows: 0, tally: new Tally() };
    if (groups.set(key, group).size <= MAX_GROUPS) return group;
    throw invalid(`There are over ${counted(MAX_GROUPS, 'group')} of ${names.join(', ')}; narrow them with where.`);
  }

  return {
    summed,
    add({ cells, line }) {
      const key = by.map((each) => cells[each] ?? '').join('\0');
      const group = groups.get(key) ?? groupOf(key, line);
      const cell = at === undefined ? 1 : (cells[at] ?? '');
      if (cell === '') empty++;
      else group.rows++;
      if (!summed) return;
      group.tally.add(cell, line, summed);
      check(group.tally, kind, { sheet, column, cell, line });
    },
    finish() {
      const units = new Set([...groups.values()].map(({ tally }) => tally.unit).filter(Boolean));
      const rows = [...groups].map(([key, group]) => {
        const keys = by.length > 0 ? key.split('\0').map((part) => part || null) : [];
        const value = kind === 'count' ? group.rows : group.tally.result(kind);
        return [...keys, ...(units.size > 1 ? [group.tally.unit] : []), value];
      });
      const code = [...groups.values()].find(({ tally }) => tally.code)?.tally.code;
      const what = `${TITLES[kind]} ${column}${units.size === 1 ? ` (${[...units]})` : ''}`;
      return {
        title: by.length > 0 ? `${what} by ${names.join(' and ')}` : what,
        columns: distinctKeys([...names, ...(units.size > 1 ? ['unit'] : []), kind]),
        rows: sorted(rows, input.chart === 'line').slice(0, MAX_RESULT_ROWS),
        total: rows.length,
        notes: [
          ...(empty > 0 ? [`Left out ${counted(empty, 'row')} where ${column} is empty.`] : []),
          ...(code
            ? [`Took ${quoted(code.cell)} in ${sheet.unit} ${code.line} as a number, though it looks like a code.`]
            : []),
          ...lookAlikes(groups.keys()),
        ],
      };
    },
  };
};

function groupColumns(sheet: Sheet, { group_by: text }: Input): number[] {
  const names = !text ? [] : sheet.columns.includes(text) ? [text] : text.split(/\s*,\s*|\s+and\s+/);
  return names.map((name) => columnAt(sheet, name));
}

function plainly(key: string): string {
  const { point, unit } = parseNumber(key) ?? {};
  if (point) return `${new Exact(point)}${unit}`;
  return key
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\s|\.$/g, '');
}

/** "Ops" and "OPS", or 1.1 and 1.10, may be one thing or two codes, so they stay apart and the person is told. */
function lookAlikes(keys: Iterable<string>): string[] {
  const seen = new Map<string, string>();
  for (const key of keys) {
    const plain = key.split('\0').map(plainly).join('\0');
    const [shown, other] = [key.replaceAll('\0', ', '), seen.get(plain)];
    if (other) return [`${quoted(other)} and ${quoted(shown)} are separate groups; if they are one, spell them alike.`];
    seen.set(plain, shown);
  }
  return [];
}

function check(tally: Tally, kind: Aggregate, now: { sheet: Sheet; column: string; cell: Cell; line: number }): void {
  const { text, otherUnit, type } = tally;
  if (!otherUnit && (!text || (type === 'date' && (kind === 'min' || kind === 'max')))) return;
  const { sheet, column } = now;
  const { cell, line } = otherUnit ?? (text && !dateOf(text.cell) ? text : now);
  const place = `In ${sheet.name}, ${column} has ${quoted(cell)} in ${sheet.unit} ${line}`;
  throw invalid(
    otherUnit
      ? `${place}, in another unit than the values above; choose one with where="${column} contains ${tally.unit}".`
      : `${place}, which is not a number; correct it, or leave such rows out with where="${column} is number".`,
  );
}

/** Dates and numbers go in their own order, and names by size, except along a line, where they keep the file's. */
function sorted(rows: Value[][], isLine: boolean): Value[][] {
  const { compare } = new Intl.Collator('en', { numeric: true });
  const entries = rows.map((row) => {
    const [key, value] = [`${row[0] ?? ''}`, row.at(-1) ?? Number.NEGATIVE_INFINITY];
    const size = dateOf(value) ? Date.parse(`${value}`) : Number(value);
    return { row, key, date: dateOf(key) ?? '', size, text: row.join() };
  });
  type Entry = (typeof entries)[number];
  const inOrder = (first: (a: Entry, b: Entry) => number) =>
    entries.sort((a, b) => first(a, b) || compare(a.text, b.text)).map(({ row }) => row);
  if (entries.every(({ key, date }) => !key || date)) return inOrder((a, b) => +(a.date > b.date) - +(a.date < b.date));
  if (entries.every(({ key }) => Number.isFinite(+key))) return inOrder((a, b) => +a.key - +b.key);
  return isLine ? rows : inOrder((a, b) => b.size - a.size);
}
