import { DateTime, Info } from 'luxon';
import { SkillError } from 'skillbot';
import { dateOf, days, type Frame, Granularity, isClockUnit, type Period, type Unit, whole } from './period.ts';

type Groups = Record<string, string | undefined>;
type Rule = [string, (groups: Groups, frame: Frame) => Period];

const MONTHS = Info.months('long', { locale: 'en' }).map((name) => name.toLowerCase());
const NUMBERS = 'one two three four five six seven eight nine ten eleven twelve'.split(' ');
const ORDINALS = ['first', 'second', 'third', 'fourth'];
const SHIFTS: Record<string, number> = { last: -1, previous: -1, this: 0, current: 0, next: 1 };
const SHORT_UNITS: Record<string, Unit> = { min: 'minute', hr: 'hour', h: 'hour', d: 'day', w: 'week' };

const UNIT = `(?<unit>${Granularity.options.join('|')})s?`;
const COUNT = `(?<count>\\d{1,5}|an?|${NUMBERS.join('|')})`;
const SHIFT = `(?<shift>${Object.keys(SHIFTS).join('|')})`;
const MONTH = `(?<name>${MONTHS.map((name) => `${name}|${name.slice(0, 3)}`).join('|')}|sept)\\.?`;
const YEAR = '(?<year>\\d{4})';
const OF_YEAR = `(?:(?:,? | of |[-/])${YEAR})?`;

const unitOf = ({ unit }: Groups) => Granularity.parse(unit);
const shiftOf = ({ shift = 'this' }: Groups) => SHIFTS[shift] ?? 0;
const yearOf = ({ year }: Groups, frame: Frame) => (year ? Number(year) : frame.year);
const countOf = ({ count = 'a' }: Groups) => (/^\d/.test(count) ? Number(count) : NUMBERS.indexOf(count) + 1 || 1);
const monthOf = ({ name, month }: Groups) =>
  name ? MONTHS.findIndex((each) => each.startsWith(name)) + 1 : Number(month);

const moved = (unit: Unit, count: number, { now }: Frame) =>
  (isClockUnit(unit) ? now : dateOf(now)).plus({ [unit]: count });
const shifted = (unit: Unit, count: number, frame: Frame) => whole(unit, moved(unit, count, frame), frame);

/** "2 weeks ago" is a day, and "2 months ago" a month. */
function away(unit: Unit, count: number, frame: Frame): Period {
  return whole(unit === 'hour' ? 'minute' : unit === 'week' ? 'day' : unit, moved(unit, count, frame), frame);
}

/** Hours count from this moment. Days and longer units count whole days, today among them. */
function rolling(unit: Unit, count: number, frame: Frame): Period {
  if (count === 0) throw new SkillError('invalid', `A period of 0 ${unit}s is empty.`);
  const [now, far] = [moved(unit, 0, frame), moved(unit, count, frame)];
  if (isClockUnit(unit)) return { start: DateTime.min(now, far), until: DateTime.max(now, far), granularity: unit };
  return count > 0 ? days(now, far, 'day', frame) : days(far.plus({ day: 1 }), now.plus({ day: 1 }), 'day', frame);
}

const month: Rule[1] = (groups, frame) => whole('month', DateTime.utc(yearOf(groups, frame), monthOf(groups)), frame);

const partOfYear: Rule[1] = (groups, frame) => {
  const { part = '', nth = '' } = groups;
  const months = part.startsWith('q') ? 3 : 6;
  const index = /^\d/.test(nth) ? Number.parseInt(nth, 10) - 1 : ORDINALS.indexOf(nth);
  const first = DateTime.utc(yearOf(groups, frame), index * months + 1);
  return days(first, first.plus({ months }), months === 3 ? 'quarter' : 'month', frame);
};

const week: Rule[1] = (groups, frame) => {
  const monday = DateTime.fromObject({ weekYear: yearOf(groups, frame), weekNumber: countOf(groups) }, { zone: 'utc' });
  return whole('week', monday, frame);
};

const toDate: Rule[1] = ({ letter }, frame) => {
  const today = dateOf(frame.now);
  const unit = letter === 'y' ? 'year' : letter === 'q' ? 'quarter' : letter === 'm' ? 'month' : 'week';
  return days(today.startOf(unit), today.plus({ day: 1 }), 'day', frame);
};

const weekend: Rule[1] = (groups, frame) => {
  const saturday = moved('week', shiftOf(groups), frame).set({ weekday: 6 });
  return days(saturday, saturday.plus({ days: 2 }), 'day', frame);
};

const nearestMonth: Rule[1] = (groups, frame) => {
  const [wanted, shift] = [monthOf(groups), shiftOf(groups)];
  const inThisYear = Math.sign(wanted - frame.now.month) === shift;
  return whole('month', DateTime.utc(frame.now.year + (inThisYear ? 0 : shift), wanted), frame);
};

const RULES: Rule[] = [
  ['(?:right )?now', (_, frame) => shifted('second', 0, frame)],
  // "The last hour" runs up to now, where "last month" is the one before this.
  [`(?:past|last(?= (?:hour|minute)$)) ${UNIT}`, (groups, frame) => rolling(unitOf(groups), -1, frame)],
  [`${SHIFT} (?!\\w+s$)${UNIT}`, (groups, frame) => shifted(unitOf(groups), shiftOf(groups), frame)],
  ['day before yesterday', (_, frame) => shifted('day', -2, frame)],
  ['day after tomorrow', (_, frame) => shifted('day', 2, frame)],
  [`${UNIT} before last`, (groups, frame) => shifted(unitOf(groups), -2, frame)],
  [`(?:past|last) ${COUNT} ${UNIT}`, (groups, frame) => rolling(unitOf(groups), -countOf(groups), frame)],
  [`(?:next|coming) ${COUNT} ${UNIT}`, (groups, frame) => rolling(unitOf(groups), countOf(groups), frame)],
  [`${COUNT} ${UNIT} ago`, (groups, frame) => away(unitOf(groups), -countOf(groups), frame)],
  [`in ${COUNT} ${UNIT}`, (groups, frame) => away(unitOf(groups), countOf(groups), frame)],
  [`${COUNT} ${UNIT} from (?:now|today)`, (groups, frame) => away(unitOf(groups), countOf(groups), frame)],
  ['(?<letter>[yqmw])(?:td|(?:ear|uarter|onth|eek)[ -]to[ -]date)', toDate],
  [`(?:${SHIFT} )?weekend`, weekend],
  [YEAR, (groups, frame) => whole('year', DateTime.utc(yearOf(groups, frame)), frame)],
  [`(?<part>[qh])(?<nth>\\d)${OF_YEAR}`, partOfYear],
  [`${YEAR}[ -]?(?<part>[qh])(?<nth>\\d)`, partOfYear],
  [`(?<nth>${ORDINALS.join('|')}|1st|2nd|3rd|4th) (?<part>quarter|half)${OF_YEAR}`, partOfYear],
  [`${MONTH}${OF_YEAR}`, month],
  [`${YEAR}[-/](?<month>\\d\\d?)`, month],
  [`(?<month>\\d\\d?)[-/.]${YEAR}`, month],
  [`${SHIFT} ${MONTH}`, nearestMonth],
  [`${YEAR}-?w(?<count>\\d\\d?)`, week],
  [`week (?<count>\\d\\d?)${OF_YEAR}`, week],
];

/** Weeks, months, quarters and the like, of which chrono gives only one moment. */
export function calendarPeriod(text: string, frame: Frame): Period | undefined {
  const words = text
    .toLowerCase()
    .replace(/(?<=\d) ?(min|hr|h|d|w)s?(?= ago$|$)/, (_, short) => ` ${SHORT_UNITS[short]}s`);
  for (const [source, periodOf] of RULES) {
    const match = new RegExp(`^(?:(?:in|for|during|over) )?(?:the )?${source}$`).exec(words);
    if (match) return periodOf(match.groups ?? {}, frame);
  }
  return undefined;
}
