import type { Cell } from './sheet.ts';

const YEAR_FIRST = /^(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?))?(?:[T ](\d\d?:\d\d.*))?$/;
const DAY_FIRST = /^(\d\d?)\.(\d\d?)\.(\d{4})(?: (\d\d?:\d\d.*))?$/;
const MONTH =
  '(?:jan|january|feb|february|mar|march|apr|april|may|june?|july?|aug|august|sept?|september|oct|october|nov|november|dec|december)';
const OTHER_FORMS = new RegExp(
  String.raw`^(?:\d\d?([-/])\d\d?\1\d\d|\d{4}-\d\d-\d\d|(?:\d\d?[-. ]+)?${MONTH}[-. ]+(?:\d\d?,? )?\d\d)`,
  'i',
);

export const isYear = (cell: Cell) => /^(?:19|20)\d\d$/.test(`${cell}`);

/** Also the forms that `dateOf` does not read, such as 01/02/2024 and 5 March 2024. */
export const looksLikeDate = (cell: Cell) => dateOf(cell) !== undefined || OTHER_FORMS.test(`${cell}`);

/** As text that sorts, such as 2024-03-01 09:30. 01/02/2024 is not read, since it is two different days. */
export function dateOf(cell: Cell): string | undefined {
  if (typeof cell === 'number') return undefined;
  if (/^\d{4}-(?:0\d|1[0-2])-\d\d$/.test(cell)) return cell;
  const dayFirst = DAY_FIRST.exec(cell);
  const [, first, month, third, time] = dayFirst ?? YEAR_FIRST.exec(cell) ?? [];
  const [year, day] = dayFirst ? [third, first] : [first, third];
  // 2024.5 is a number, and "1:30 PM" would sort before "09:00".
  if (!month || Number(month) > 12 || (!day && cell[4] === '.') || /[ap]\.?m/i.test(time ?? '')) return undefined;
  const date = [year, month, day].flatMap((part) => part?.padStart(2, '0') ?? []).join('-');
  return time ? `${date} ${time.replace(/^\d:/, '0$&')}` : date;
}

const offsetOf = (date: string) => (date.length > 16 ? /(?:Z|[+-]\d\d:\d\d)$/.exec(date)?.[0] : undefined);

/** For two results of `dateOf`. Times with different offsets are compared as instants. */
export function isEarlier(a: string, b: string): boolean {
  const [first, second] = [offsetOf(a), offsetOf(b)];
  return first && second && first !== second ? Date.parse(a) < Date.parse(b) : a < b;
}
