import type { DateTime } from 'luxon';
import { type Clock, type Daypart, type Parts, unclear } from './parts.ts';

/** The hours that a part of the day covers, and the one that it stands for by itself. A night runs past midnight. */
const DAYPARTS: Record<Daypart, { from: number; until: number; usual?: number }> = {
  dawn: { from: 0, until: 7 },
  morning: { from: 1, until: 12, usual: 9 },
  midday: { from: 11, until: 14, usual: 12 },
  afternoon: { from: 12, until: 19, usual: 15 },
  evening: { from: 16, until: 24, usual: 18 },
  night: { from: 18, until: 30, usual: 20 },
};
/** With no am or pm, an earlier hour is as likely to be in the afternoon. */
const FIRST_PLAIN_HOUR = 7;

/** The times of day that were said, counted from midnight. An hour from 24 on is in the night after the day. */
export function takeClocks(parts: Parts): Clock[] {
  const clocks = parts.take('clocks') ?? [];
  const daypart = clocks.length > 0 ? parts.take('daypart') : undefined;
  const said = parts.wordsFor('clocks').replace(/^(?:at|and) /i, '');
  return clocks.map((clock) => {
    const { hour, minute, second = 0, is24 } = clock;
    if (hour > 24 || minute > 59 || second > 59 || (hour === 24 && minute > 0))
      throw unclear(`${said} is no time of day.`);
    if (!daypart) {
      // In "at 8 and 9pm" the pm may be of both.
      const isOpen = hour < FIRST_PLAIN_HOUR || (hour < 12 && clocks.some((other) => other.is24 && other.hour > 17));
      if (!is24 && isOpen) throw whichHalf(hour);
      return clock;
    }
    const fitting = hourWithin(daypart, clock);
    if (fitting === undefined) throw unclear(`${said} is not in the ${daypart}. Say one time, with am or pm.`);
    return { ...clock, hour: fitting, is24: true };
  });
}

/** Counted from the midnight before. Undefined if that part of the day has no such hour. */
export function hourWithin(daypart: Daypart, { hour, is24 }: Clock): number | undefined {
  const { from, until } = DAYPARTS[daypart];
  const readings = is24 ? [hour, hour + 24] : [hour % 12, (hour % 12) + 12, (hour % 12) + 24];
  return readings.find((each) => each >= from && each < until);
}

/** The time that a part of the day stands for when no hour is given. */
export function takeUsualClock(parts: Parts): Clock | undefined {
  const daypart = parts.peek('daypart');
  const hour = daypart && DAYPARTS[daypart].usual;
  if (hour === undefined) return undefined;
  parts.take('daypart');
  return { hour, minute: 0, is24: true };
}

export const whichHalf = (hour: number) => unclear(`Is that ${hour}am or ${hour}pm? Say it again with one of them.`);

/** Midnight and the small hours lie between two days, and people use either day's name for them. */
export function checkNight(parts: Parts, { hour }: Clock): void {
  const isTonight = parts.peek('daypart') === 'night' || parts.peek('shift')?.count === 0;
  if (hour > 24 || (hour === 24 && !isTonight))
    throw unclear('Which night is that? Give the day on which that time falls, as in "Saturday 00:30".');
}

/** The moment at which the zone's clocks show this time on this calendar day. */
export function momentOn(date: DateTime, { hour, minute, second = 0 }: Clock, parts: Parts, zone: string): DateTime {
  const wall = date.plus({ hour, minute, second });
  const moment = wall.setZone(zone, { keepLocalTime: true });
  const said = wall.toFormat('yyyy-MM-dd HH:mm');
  if (moment.isValid && (moment.hour !== wall.hour || moment.minute !== wall.minute))
    throw unclear(`${said} does not exist in ${zone}, because the clocks go forward then.`);
  const offsets = moment.getPossibleOffsets().map((each) => each.toFormat('ZZ'));
  if (offsets.length > 1)
    throw unclear(`${said} comes twice in ${zone}, because the clocks go back then; add ${offsets.join(' or ')}.`);

  const { seasonalOffset = moment.offset } = parts.peek('zone') ?? {};
  if (seasonalOffset !== moment.offset) {
    throw unclear(
      `${zone} is not on ${parts.wordsFor('zone')} on that day. Do you mean its local time? Then say ${zone}.`,
    );
  }
  return moment;
}
