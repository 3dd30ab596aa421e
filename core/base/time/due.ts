import { DateTime, Duration } from 'luxon';
import { dateOf, type Frame, moved, takeDays, wholeUnit } from './calendar.ts';
import { checkNight, momentOn, takeClocks, takeUsualClock, whichHalf } from './clock.ts';
import { type Clock, isClockUnit, notUnderstood, Parts, type Term, unclear } from './parts.ts';
import { occurrenceAfter, type Timing } from './timing.ts';
import { zoneName } from './zones.ts';

const DEFAULT_CLOCK: Clock = { hour: 9, minute: 0, is24: true };
const MIN_INTERVAL_MS = 60_000;
const SHORTEST_MONTH = 28;
/** Enough to reach the next 29 February. */
const MAX_ROLLS = 8;

/** When something is due, by these terms. Throws a question unless every one of them has its part in the answer. */
export function timingOf(terms: Term[], at: number, ownZone: string): Timing {
  const parts = new Parts(terms);
  if (parts.clash) throw notUnderstood(parts.clash.text);
  const said = parts.take('zone');
  const zone = said ? zoneName(said, parts.wordsFor('zone')) : ownZone;
  const now = DateTime.fromMillis(at, { zone, locale: 'en' });
  // A stored zone must be one that the runtime knows by name, and those with a fixed offset have whole hours.
  const hours = typeof said?.id === 'number' ? said.id / 60 : undefined;
  const isNameless = hours !== undefined && !(Number.isInteger(hours) && hours >= -12 && hours <= 14);
  const stored = isNameless
    ? ownZone
    : hours === undefined
      ? zone
      : `Etc/GMT${hours > 0 ? '-' : '+'}${Math.abs(hours)}`;

  if (!parts.take('recurs')) return { zone: stored, at: takeMoment(parts, { now, year: now.year }, zone) };
  if (isNameless) throw unclear('Which zone is that? For something that recurs, name it, as in Asia/Kolkata.');
  const words = terms
    .map(({ text }) => text)
    .join(' ')
    .replaceAll(' ,', ',');
  const timing = { zone: stored, ...takeRecurrence(parts, now, words) };
  parts.finish();
  return { ...timing, at: occurrenceAfter(timing, at) ?? timing.at };
}

function takeMoment(parts: Parts, frame: Frame, zone: string): number {
  const { now } = frame;
  const offset = parts.take('offset');
  if (offset && (offset.some(({ unit }) => isClockUnit(unit)) || !(parts.peek('clocks') ?? parts.peek('daypart')))) {
    const at = moved(now, offset);
    // "In 2 weeks on Friday" only names the day twice, if it fits.
    if (parts.peek('weekdays')) takeDays(parts, frame, 0, wholeUnit('day', dateOf(at)));
    parts.finish();
    return checkFuture(at, now);
  }

  const anchor = offset && wholeUnit('day', moved(dateOf(now), offset));
  const [said = takeUsualClock(parts), another] = takeClocks(parts);
  if (another) throw unclear('Which of those times do you mean? Give one, or say "every".');
  const clock = said ?? DEFAULT_CLOCK;
  const named = takeDays(parts, frame, 0, anchor);
  parts.finish();
  if (!named && !said) throw noTime();
  // The week's end is Sunday on the calendar, and Friday at work.
  const isVague = parts.peek('edge') && (parts.peek('within') ?? parts.peek('shift')?.unit) === 'week';
  if (isVague || (named?.first.isValid && named.after.diff(named.first).as('days') > 1))
    throw unclear('On which day? Say it all again with one, as in "Friday at 9".');
  if (named) checkNight(parts, clock);

  let at: DateTime = DateTime.invalid('no such day');
  for (let roll = 0; roll <= MAX_ROLLS && !(at > now); roll++) {
    const date = takeDays(parts, frame, roll, anchor)?.first ?? dateOf(now).plus({ day: roll });
    if (!date.isValid) continue;
    at = date < dateOf(now) ? date : momentOn(date, clock, parts, zone);
    // At two in the afternoon, "at 9" may well be tonight.
    const isToday = date.equals(dateOf(now)) && !parts.peek('weekdays');
    if (isToday && !clock.is24 && at <= now && at.plus({ hour: 12 }) > now) throw whichHalf(clock.hour);
  }
  return checkFuture(at, now);
}

function checkFuture(at: DateTime, now: DateTime): number {
  if (!at.isValid || at.year > 9999) throw unclear('There is no such day. Which do you mean?');
  if (at <= now) throw unclear('That time has passed.');
  return at.toMillis();
}

export const noTime = () =>
  unclear('When? I cannot tell. Say it all again, with a time such as "in 2 hours" or "every weekday at 9".');

function takeRecurrence(parts: Parts, now: DateTime, words: string): Omit<Timing, 'zone'> {
  const interval = parts.take('interval') ?? [];
  if (interval.length > 0 && interval.every(({ unit }) => isClockUnit(unit))) {
    const everyMs = interval.reduce(
      (sum, { unit, count }) => sum + Duration.fromObject({ [unit]: count }).toMillis(),
      0,
    );
    if (everyMs < MIN_INTERVAL_MS) throw unclear('The shortest interval is a minute.');
    return { at: now.toMillis() + everyMs, everyMs, words };
  }

  const [{ unit = parts.take('within'), count = 1 } = {}, another] = interval;
  if (count !== 1 || another || unit === 'quarter') {
    throw unclear(
      `I cannot repeat something "${parts.wordsFor('interval')}". Which days do you mean? It can be every day, or certain days of each week, month or year.`,
    );
  }
  const said = takeClocks(parts);
  const clocks = said.length > 0 ? said : [takeUsualClock(parts) ?? DEFAULT_CLOCK];
  const days = takeDayFields(parts, now, unit);
  if (days === '* * *' && unit !== 'day' && !parts.peek('daypart')) throw notUnderstood(parts.wordsFor('recurs'));
  if (clocks.some(({ second }) => second)) throw notUnderstood(parts.wordsFor('clocks'));
  if (days !== '* * *')
    for (const { hour } of clocks) if (hour >= 24) checkNight(parts, { ...DEFAULT_CLOCK, hour: 25 });

  const times = clocks.map(({ hour, minute }) => `${hour % 24}:${`${minute}`.padStart(2, '0')}`);
  const cron = clocks.map(({ hour, minute }) => `${minute} ${hour % 24} ${days}`).join('; ');
  return { at: 0, cron, words: said.length > 0 ? words : `${words} at ${times.join()}` };
}

/** The last three fields of a cron pattern. A week, a month or a year with no day named has today's. */
function takeDayFields(parts: Parts, now: DateTime, unit: string | undefined): string {
  const fits = (...units: string[]) => unit === undefined || units.includes(unit);
  if (unit === 'month' && parts.peek('nth')) {
    const [nth, weekday = 1] = [parts.take('nth'), parts.takeOne('weekdays')];
    if (nth === 5) throw unclear('Not every month has that day. Do you mean the last one?');
    return `* * ${weekday % 7}#${nth === -1 ? 'L' : nth}`;
  }
  const weekdays = fits('day', 'week') ? (parts.take('weekdays') ?? (unit === 'week' && [now.weekday])) : undefined;
  if (weekdays) {
    parts.take('isStretch');
    return `* * ${weekdays.map((day) => day % 7).join()}`;
  }
  if (!fits('month', 'year')) return '* * *';

  const month = fits('year') ? parts.take('month') : undefined;
  const edge = unit === 'month' && !parts.peek('days') ? parts.take('edge') : undefined;
  if (edge) return `${edge === 'end' ? 'L' : 1} * *`;
  const isYearly = month !== undefined || unit === 'year';
  const days = parts.take('days') ?? (unit && month === undefined ? [now.day] : undefined);
  if (isYearly && (month === undefined) !== (parts.peek('days') === undefined)) throw unclear('On which date?');
  if (!days) return '* * *';
  // Any year that is not a leap year.
  const last = isYearly ? (DateTime.utc(2001, month ?? now.month).daysInMonth ?? 0) : SHORTEST_MONTH;
  if (days.some((day) => day < 1 || day > last)) {
    throw unclear(
      isYearly
        ? 'Not every year has that day. Which do you mean?'
        : 'Not every month has that day. Choose one from the 1st to the 28th, or "the last day of every month".',
    );
  }
  return `${days.join()} ${isYearly ? (month ?? now.month) : '*'} *`;
}
