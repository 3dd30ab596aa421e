import { DateTime } from 'luxon';
import { z } from 'skillbot';

export const Granularity = z.enum(['second', 'minute', 'hour', 'day', 'week', 'month', 'quarter', 'year']);
export type Unit = z.infer<typeof Granularity>;

export interface Period {
  start: DateTime;
  /** The first instant after it. */
  until: DateTime;
  granularity: Unit;
}

/** What fills in whatever the words leave out. */
export interface Frame {
  now: DateTime;
  /** For a month, quarter or day that is given without one. */
  year: number;
  /** Which Friday a bare "Friday" is. */
  weekday: 'coming' | 'past' | 'this week';
  order: 'dmy' | 'mdy' | undefined;
}

export const isClockUnit = (unit: Unit) => unit === 'hour' || unit === 'minute' || unit === 'second';

/** The day on the calendar. It is held in UTC, where every day has a midnight and 24 hours. */
export const dateOf = ({ year, month, day }: DateTime) => DateTime.utc(year, month, day);

/** From one calendar day up to, but without, another. */
export function days(first: DateTime, after: DateTime, granularity: Unit, { now }: Frame): Period {
  // Where the clocks change at midnight, a day starts at 01:00, or at the first of two midnights.
  const dawn = (date: DateTime) => {
    const local = date.setZone(now.zone, { keepLocalTime: true });
    return DateTime.min(...local.getPossibleOffsets()) ?? local;
  };
  return { start: dawn(first), until: dawn(after), granularity };
}

/** The whole minute, day, week or other unit in which a moment or a calendar day lies. */
export function whole(unit: Unit, moment: DateTime, frame: Frame): Period {
  const start = (isClockUnit(unit) ? moment : dateOf(moment)).startOf(unit);
  const until = start.plus({ [unit]: 1 });
  return isClockUnit(unit) ? { start, until, granularity: unit } : days(start, until, unit, frame);
}

/** "To Friday" takes in Friday, but "to 5pm" stops at five. */
export function spanning(first: Period, last: Period): Period {
  const finer = Granularity.options.find((unit) => unit === first.granularity || unit === last.granularity);
  const until = isClockUnit(last.granularity) ? last.start : last.until;
  return { start: first.start, until, granularity: finer ?? 'day' };
}
