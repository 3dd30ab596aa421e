import { type Comparison, type Condition, passes } from './condition.ts';
import { dateOf } from './dates.ts';
import { invalid, quoted } from './sheet.ts';

const CLOCK = /^(\S+(?: \d\d:\d\d(?::\d\d(?:\.\d+)?)?)?) ?(.*)$/;
const ZONE = /^(Z|UTC|GMT|[-+]\d\d(:?\d\d)?)?$/i;

/** Only as far as the condition goes: 2024 is all of that year, 2024-03 all of March, and a day includes its hours. */
export function compareDates(condition: Condition, written: string): Comparison {
  const [, date = '', zone = ''] = CLOCK.exec(written) ?? [];
  if (!ZONE.test(zone) || !isOnCalendar(date.slice(0, 10))) {
    throw invalid(`${quoted(condition.value)} is not a date; write one as 2024-03-31 or 2024-03-31 09:30.`);
  }
  return {
    judge(cell) {
      if (cell === '') return false;
      const whole = dateOf(cell);
      if (!whole) return 'which is not a date that I can be sure of; write dates as 2024-03-31, or use contains';
      const [, clock = whole, cellZone = ''] = whole.length > 10 ? (CLOCK.exec(whole) ?? []) : [];
      if (zone && zone.toUpperCase() !== cellZone.toUpperCase()) {
        return `which is not marked ${zone}; leave the zone out to compare times as they are written`;
      }
      const found = clock.slice(0, date.length);
      if (!date.startsWith(found)) return passes(condition, found < date ? -1 : 1);
      // 09:30 is 09:30:00, but a day is neither before nor after its own noon.
      if (!/[1-9]/.test(date.slice(found.length))) return passes(condition, 0);
      return `which is less exact than ${condition.value}; compare with ${found}`;
    },
  };
}

function isOnCalendar(date: string): boolean {
  const time = Date.parse(date);
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(date);
}
