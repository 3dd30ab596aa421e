import { DateTime } from 'luxon';
import { type Amount, isClockUnit, type Parts, type Unit, unclear } from './parts.ts';

/** Whole days of the calendar. They are held in UTC, where every day has a midnight and 24 hours. */
export interface Days {
  first: DateTime;
  /** The day after the last. */
  after: DateTime;
  unit: Unit;
}

/** What fills in whatever the words leave out. */
export interface Frame {
  now: DateTime;
  /** For a month or a quarter that is given without one. */
  year: number;
  order?: 'dmy' | 'mdy' | undefined;
}

export const dateOf = ({ year, month, day }: DateTime) => DateTime.utc(year, month, day, { locale: 'en' });

export function wholeUnit(unit: Unit, date: DateTime): Days {
  const first = date.startOf(unit);
  return { first, after: first.plus({ [unit]: 1 }), unit };
}

export function moved(moment: DateTime, amounts: Amount[]): DateTime {
  const vague = amounts.find(({ unit, count }) => !isClockUnit(unit) && !Number.isInteger(count));
  if (vague) throw unclear(`How long is ${Math.abs(vague.count)} ${vague.unit}s exactly? Use a smaller unit.`);
  return amounts.reduce((at, { unit, count }) => at.plus({ [unit]: count }), moment);
}

/**
 * The days that the parts name, narrowed from the year down. Undefined if they name none, and invalid if there is no
 * such day. What they leave open is the current year, month or week, moved by `roll`.
 */
export function takeDays(parts: Parts, frame: Frame, roll: number, anchor?: Days): Days | undefined {
  const today = dateOf(frame.now);
  let days = anchor ?? takeRelative(parts, today);
  /** The start of the unit to narrow down, unless the words have gone past that unit. */
  const startOf = (unit: 'year' | 'month' | 'week') => {
    if (days) return days.unit === unit ? days.first : undefined;
    return (unit === 'year' ? today.set({ year: frame.year }) : today).startOf(unit).plus({ [unit]: roll });
  };
  const on = (year: number, month = 1, day = 1) => DateTime.utc(year, month, day, { locale: 'en' });

  const year = days ? undefined : parts.take('year');
  if (year) days = wholeUnit('year', on(year));

  let start = startOf('year');
  const digits = start && parts.take('digits');
  if (start && digits) days = wholeUnit('day', on(...orderOf(parts, start.year, frame.order)));

  start = startOf('year');
  const division = start && parts.take('division');
  if (start && division?.unit === 'week') {
    days = wholeUnit('week', DateTime.fromObject({ weekYear: start.year, weekNumber: division.nth }, { zone: 'utc' }));
  } else if (start && division) {
    const months = division.unit === 'half' ? 6 : 3;
    const first = on(start.year, (division.nth - 1) * months + 1);
    days = { first, after: first.plus({ months }), unit: months === 3 ? 'quarter' : 'month' };
  }

  start = startOf('year');
  const month = start && parts.take('month');
  if (start && month !== undefined) {
    const direction = days ? undefined : parts.take('direction');
    const nearest = today.year + (Math.sign(month - today.month) === direction ? 0 : (direction ?? 0));
    days = wholeUnit('month', on(direction === undefined ? start.year : nearest, month));
  }

  start = division ? undefined : startOf('month');
  const day = start && parts.takeOne('days');
  if (start && day !== undefined) days = wholeUnit('day', on(start.year, start.month, day));
  else if (start && days && parts.peek('nth')) days = takeNthWeekday(parts, days);

  if (parts.peek('weekdays') && !parts.peek('nth')) days = takeWeekdays(parts, today, days, startOf('week'));

  const edge = days && parts.take('edge');
  return days && edge ? wholeUnit('day', edge === 'end' ? days.after.minus({ day: 1 }) : days.first) : days;
}

function takeRelative(parts: Parts, today: DateTime): Days | undefined {
  const shift = parts.peek('shift');
  if (shift && !isClockUnit(shift.unit)) {
    parts.take('shift');
    return wholeUnit(shift.unit, moved(today, [shift]));
  }
  const within = parts.take('within');
  return within && wholeUnit(within, today);
}

function orderOf(parts: Parts, defaultYear: number, order: Frame['order']): [number, number, number] {
  const { first = 0, second = 0, year = `${defaultYear}` } = parts.peek('digits') ?? {};
  const said = parts.wordsFor('digits');
  if (year.length < 4) throw unclear(`${said} is ambiguous, because its year has two digits; write it as YYYY-MM-DD.`);
  if (order ? order === 'dmy' : first > 12 || first === second) return [Number(year), second, first];
  if (order || second > 12) return [Number(year), first, second];
  const iso = (month: number, day: number) => DateTime.utc(Number(year), month, day).toISODate();
  throw unclear(
    `${said} is ambiguous, because the day or the month may come first; write ${iso(second, first)} or ${iso(first, second)}.`,
  );
}

function takeNthWeekday(parts: Parts, { first, after }: Days): Days {
  const [nth = 1, weekday = 1] = [parts.take('nth'), parts.takeOne('weekdays')];
  const from = nth < 0 ? after.minus({ week: 1 }) : first.plus({ week: nth - 1 });
  const date = from.plus({ day: (weekday - from.weekday + 7) % 7 });
  return wholeUnit('day', date < after ? date : DateTime.invalid('no such day'));
}

function takeWeekdays(parts: Parts, today: DateTime, days: Days | undefined, monday: DateTime | undefined) {
  if (days && !days.first.isValid) return days;
  if (days?.unit === 'day') {
    if (days.first.weekday === parts.takeOne('weekdays')) return days;
    throw unclear(`The weekday does not fit: ${days.first.toISODate()} is a ${days.first.weekdayLong}.`);
  }
  if (!monday) return days;

  const [weekday = 1, ...more] = parts.take('isStretch') ? (parts.take('weekdays') ?? []) : [parts.takeOne('weekdays')];
  const direction = days ? undefined : parts.take('direction');
  // Last Friday is the latest one, this Friday the coming one, and next Friday that of next week.
  const ahead = weekday - today.weekday;
  const distance = direction === 1 ? ahead + 7 : direction === 0 ? (ahead + 7) % 7 : (ahead - 7) % 7 || -7;
  const first = direction === undefined ? monday.plus({ day: weekday - 1 }) : today.plus({ day: distance });
  return { first, after: first.plus({ day: 1 + more.length }), unit: 'day' as const };
}
