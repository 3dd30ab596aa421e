import { dateOf } from './dates.ts';
import { Exact, type NumberColumn, parseNumber } from './numbers.ts';
import { type Cell, columnAt, invalid, quoted, type Row, type Sheet } from './sheet.ts';

export type Test = (row: Row) => boolean;

const QUOTED = String.raw`"[^"]*"|“[^”]*”|\x60[^\x60]*\x60|(?<!\w)['‘][^'’]*['’](?!\w)`;
const CONDITION = new RegExp(
  String.raw`^(${QUOTED}|.+?)(?:\s*(<=|>=|!=|<>|==?|<|>)\s*|\s+(is not|is|contains)\s+)(.+)$`,
  'is',
);
const ORDERS = new Map<string, (order: number) => boolean>([
  ['<', (order) => order < 0],
  ['<=', (order) => order <= 0],
  ['>', (order) => order > 0],
  ['>=', (order) => order >= 0],
]);

const fold = (cell: Cell) => `${cell}`.normalize('NFKC').toLowerCase();

/** Conditions joined by `and` and `or`, of which `and` binds tighter. `numbers` gives a column's current number. */
export function compileWhere(where: string, sheet: Sheet, numbers: (at: number) => NumberColumn): Test {
  const options = split(where, 'or').map((option) => split(option, 'and').map((text) => compile(text, sheet, numbers)));
  return (row) => options.some((tests) => tests.every((test) => test(row)));
}

function split(text: string, word: string): string[] {
  const joint = new RegExp(String.raw`(${QUOTED})|\s+${word}\s+`, 'gi');
  return text.replace(joint, (_, inQuotes) => inQuotes ?? '\0').split('\0');
}

function compile(condition: string, sheet: Sheet, numbers: (at: number) => NumberColumn): Test {
  const [, name, sign, word, operand] = CONDITION.exec(condition.trim()) ?? [];
  const isQuoted = new RegExp(`^(?:${QUOTED})$`).test(operand ?? '');
  // What is left of "a = 1, b = 2" or "a => 1" must not pass for a text that no row has.
  if (!name || !operand || (!isQuoted && /[<>=]|^["'“‘]/.test(operand))) {
    throw invalid(`I cannot read ${quoted(condition)}; write conditions such as: team = "R and D" and amount > 100.`);
  }
  const at = columnAt(sheet, name);
  const column = sheet.columns[at];
  const operator = (sign ?? word ?? '').toLowerCase();
  const value = isQuoted ? operand.slice(1, -1) : operand;
  const folded = fold(value);
  const cellOf = (row: Row) => row.cells[at] ?? '';
  const is = (test: Test): Test => (/^(!=|<>|is not)$/.test(operator) ? (row) => !test(row) : test);

  if (operator === 'contains') return (row) => fold(cellOf(row)).includes(folded);
  if (word && !isQuoted && /^(empty|null)$/.test(folded)) return is((row) => cellOf(row) === '');
  if (word && !isQuoted && /^(a )?number$/.test(folded)) {
    const read = numbers(at);
    return is(() => read.digits !== undefined);
  }

  const inOrder = ORDERS.get(operator);
  const misfit = (row: Row, advice: string) =>
    invalid(`In ${sheet.name}, ${column} has ${quoted(cellOf(row))} in ${sheet.unit} ${row.line}, ${advice}.`);
  const date = dateOf(value);
  if (date) {
    // Only as far as the condition goes: 2024-03 is all of March, and a day includes its hours.
    const compare = (row: Row) => {
      const found = dateOf(cellOf(row))?.slice(0, date.length);
      if (found) return found < date ? -1 : found > date ? 1 : 0;
      if (cellOf(row) === '') return Number.NaN;
      throw misfit(row, 'which is not a date that I can be sure of; write dates as 2024-03-31, or use contains');
    };
    return inOrder ? (row) => inOrder(compare(row)) : is((row) => compare(row) === 0);
  }

  // 007 is a code, and not the same as 7.
  const written = !inOrder && /^0\d/.test(value) ? undefined : parseNumber(value);
  const digits = written?.point ?? written?.comma;
  if (!digits) {
    if (inOrder) throw invalid(`${operator} needs a number or a date such as 2024-03-31, not ${quoted(value)}.`);
    return is((row) => fold(cellOf(row)) === folded);
  }
  if (written?.point && written.comma && value.includes(',')) {
    throw invalid(`Write ${value} in the condition as ${written.point} or as ${written.comma}.`);
  }
  const [read, rough] = [numbers(at), Number(digits)];
  const compare = () => (read.digits ? Number(read.digits) - rough || new Exact(read.digits).cmp(digits) : Number.NaN);
  if (!inOrder) return is(() => compare() === 0);
  return (row) => {
    if (read.digits || cellOf(row) === '') return inOrder(compare());
    const advice = dateOf(cellOf(row)) ? 'give a date such as 2024-03-31' : `begin with "${column} is number and"`;
    throw misfit(row, `which is not a number; correct it, or ${advice}`);
  };
}
