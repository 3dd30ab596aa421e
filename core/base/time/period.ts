import { DateTime } from 'luxon';
import { type Days, dateOf, type Frame, moved, takeDays, wholeUnit } from './calendar.ts';
import { checkNight, momentOn, takeClocks } from './clock.ts';
import { type Amount, isClockUnit, Parts, slotsOf, type Term, UNITS, type Unit, unclear } from './parts.ts';
import { scan, wordsBeside } from './scan.ts';
import { zoneName } from './zones.ts';

/** A stretch of time, in the forms that a query needs. */
export interface Period {
  /** Local dates, both included. */
  start: string;
  end: string;
  granularity: Unit;
  /** The first instant, and the first after the period, in ISO 8601. */
  starts_at: string;
  ends_before: string;
  time_zone: string;
}

export interface PeriodOptions {
  /** For dates such as 01/02/2024. */
  order?: 'dmy' | 'mdy' | undefined;
  /** Takes "Friday" and "March" for the latest one, and not for the coming Friday and this year's March. */
  past?: boolean | undefined;
}

interface Span {
  start: DateTime;
  until: DateTime;
  unit: Unit;
}

/** Which one a bare "Friday" or "March" is. */
type Leaning = 'coming' | 'past' | 'current';

const LEAD_IN = /^["“\s]*(?:(?:for|over|within)\s+(?=the\b|last|past|this|next))?|["”?？!.。\s]+$/gi;
const SINCE = /^(?:since\s(.+)|[自从從]*(.+?)\s?(?:以来|以來|至今))$/is;
const RANGE =
  /^(?:between\s(.+?)\sand\s|(?:from\s|[从從])?(.+?)(?:\s(?:to|until|till|through|-)\s|\.\.|[–—~到至]|(?<=[ap]m|:\d\d)-(?=\d\d?(?::\d\d)?\s?[ap]m$)|(?<=(?:^|\s)(?<!\d-\d\d\s)\d\d?:\d\d)-))(.+)$/is;
const DAYS_OF_A_MONTH = /^(?:([a-z]{3,9}) (\d\d?) ?(?:[-–]|to) ?(\d\d?)\b|(\d\d?) ?(?:[-–]|to) ?(\d\d?) ([a-z]{3,9}))/i;

/** Reads a text that is one date, time or period and nothing else. */
export function readPeriod(written: string, at: number, ownZone: string, options: PeriodOptions = {}): Period {
  const text = written
    .replace(LEAD_IN, '')
    .replace(DAYS_OF_A_MONTH, (_, ...[a, b, c, d, e, f]) => `${a ?? f} ${b ?? d} to ${a ?? f} ${c ?? e}`);
  const named = scan(text).findLast(({ slots }) => typeof slots.zone?.id === 'string');
  const zone = named?.slots.zone ? zoneName(named.slots.zone, named.text) : ownZone;
  const now = DateTime.fromMillis(at, { zone, locale: 'en' }).startOf('second');
  const span = spanOf(text, { now, year: now.year, order: options.order }, options.past ? 'past' : 'coming');

  if (!span.start.isValid || !span.until.isValid || span.start.year < 1 || span.until.year > 9999) throw noDate(text);
  if (span.until <= span.start) throw unclear(`"${text}" ends before it starts; give both ends in full.`);
  const [start, until] = [span.start.setZone(zone), span.until.setZone(zone)];
  return {
    start: start.toISODate() ?? '',
    end: until.minus(1).toISODate() ?? '',
    granularity: span.unit,
    starts_at: start.toISO({ suppressMilliseconds: true }) ?? '',
    ends_before: until.toISO({ suppressMilliseconds: true }) ?? '',
    time_zone: zone,
  };
}

const noDate = (text: string, words = text) =>
  unclear(
    `"${text}" is not a date or period that I know${words === text ? '' : `, because of "${words}"`}. Which dates do you mean? Try a form such as 2024-03-05, last month, Q3 2024 or past 7 days.`,
  );

function termsOf(text: string): Term[] {
  const terms = scan(text);
  const stranger = wordsBeside(text, terms).find((words) => words.trim());
  if (stranger || terms.every((term) => slotsOf(term).length === 0)) throw noDate(text.trim(), stranger?.trim());
  return terms;
}

function spanOf(text: string, frame: Frame, leaning: Leaning): Span {
  const [, english, chinese = english] = SINCE.exec(text) ?? [];
  if (chinese) {
    const { start, unit } = single(termsOf(chinese), frame, 'past');
    const last = isClockUnit(unit) ? around('second', frame.now) : inZone(wholeUnit('day', dateOf(frame.now)), frame);
    return { ...last, start };
  }
  const isOne = wordsBeside(text, scan(text)).every((words) => !words.trim());
  const [, between, from = between, to] = (isOne ? null : RANGE.exec(text)) ?? [];
  if (!from || !to) return single(termsOf(text), frame, leaning);

  // The ends share what only one of them says: the year in "March to May 2024", the day in "yesterday 9am to 5pm".
  const [left, right] = [termsOf(from), termsOf(to)];
  const zones = [...left, ...right].filter(({ slots }) => slots.zone);
  const shared = [...left, ...right].find(
    ({ slots }) => slots.year || slots.digits?.year || slots.shift?.unit === 'year',
  );
  const year = Number(
    shared?.slots.year ?? shared?.slots.digits?.year ?? frame.year + (shared?.slots.shift?.count ?? 0),
  );
  const withZone = (terms: Term[]) => (zones.length === 1 ? [...terms, ...zones] : terms);
  const isOnlyClock = right.flatMap(slotsOf).every((slot) => ['clocks', 'daypart', 'zone'].includes(slot));
  const first = single(withZone(left), { ...frame, year }, isOnlyClock || leaning === 'past' ? leaning : 'current');
  const last = single(withZone(right), { ...frame, year, now: isOnlyClock ? first.start : frame.now }, 'current');
  // "To Friday" takes in Friday, but "to 5pm" stops at five.
  const until = isClockUnit(last.unit) ? last.start : last.until;
  return { start: first.start, until, unit: UNITS.find((unit) => unit === first.unit || unit === last.unit) ?? 'day' };
}

function single(terms: Term[], frame: Frame, leaning: Leaning): Span {
  const parts = new Parts(terms);
  let span = takeSpan(parts, frame, 0);
  const isBareWeekday = terms
    .flatMap(slotsOf)
    .every((slot) => ['weekdays', 'clocks', 'daypart', 'zone'].includes(slot));
  if (leaning === 'past' && span && span.start > frame.now) span = takeSpan(parts, frame, -1);
  if (leaning === 'coming' && span && isBareWeekday && parts.peek('weekdays') && span.start < frame.now.startOf('day'))
    span = takeSpan(parts, frame, 1);
  parts.finish();
  if (!span) throw noDate(terms.map(({ text }) => text).join(' '));
  return span;
}

function takeSpan(parts: Parts, frame: Frame, roll: number): Span | undefined {
  const { now } = frame;
  const today = dateOf(now);
  const zone = parts.take('zone');
  const window = parts.take('window');
  if (window) return rolling(window, frame);
  const toDate = parts.take('toDate');
  if (toDate) return inZone({ first: today.startOf(toDate), after: today.plus({ day: 1 }), unit: 'day' }, frame);
  const shift = parts.peek('shift');
  if (shift && isClockUnit(shift.unit)) return around(shift.unit, moved(now, [parts.take('shift') ?? shift]));

  const offset = parts.take('offset');
  const finest = UNITS.find((unit) => offset?.some((each) => each.unit === unit));
  if (offset && finest && isClockUnit(finest))
    return around(finest === 'second' ? finest : 'minute', moved(now, offset));
  // "2 weeks ago" is a day, and "2 months ago" a month.
  const anchor = offset && finest && wholeUnit(finest === 'week' ? 'day' : finest, moved(today, offset));
  const days = takeDays(parts, frame, roll, anchor);

  const [clock, another] = takeClocks(parts);
  if (!clock) {
    if (typeof zone?.id === 'number') throw unclear('For a whole day, give the zone by its name, such as Asia/Manila.');
    return days && inZone(days, frame);
  }
  if (another || (days && days.after.diff(days.first).as('days') > 1)) return undefined;
  if (days) checkNight(parts, clock);
  const where = zone ? zoneName(zone, parts.wordsFor('zone')) : (now.zoneName ?? 'UTC');
  const moment = momentOn(days?.first ?? today.plus({ day: roll }), clock, parts, where);
  return around(clock.second === undefined ? 'minute' : 'second', moment);
}

/** Hours count from this moment. Days and longer units count whole days, today among them. */
function rolling(amount: Amount, frame: Frame): Span {
  const { unit, count } = amount;
  if (count === 0) throw unclear(`A period of 0 ${unit}s is empty.`);
  if (isClockUnit(unit)) {
    const far = moved(frame.now, [amount]);
    return { start: DateTime.min(frame.now, far), until: DateTime.max(frame.now, far), unit };
  }
  const today = dateOf(frame.now);
  const far = moved(today, [amount]);
  const [first, after] = count > 0 ? [today, far] : [far.plus({ day: 1 }), today.plus({ day: 1 })];
  return inZone({ first, after, unit: 'day' }, frame);
}

function around(unit: Unit, moment: DateTime): Span {
  const start = moment.startOf(unit);
  return { start, until: start.plus({ [unit]: 1 }), unit };
}

function inZone({ first, after, unit }: Days, { now }: Frame): Span {
  // Where the clocks change at midnight, a day starts at 01:00, or at the first of two midnights.
  const dawn = (date: DateTime) => {
    const local = date.setZone(now.zone, { keepLocalTime: true });
    return DateTime.min(...local.getPossibleOffsets()) ?? local;
  };
  return { start: dawn(first), until: dawn(after), unit };
}
