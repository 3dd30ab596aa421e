import type { DateTime } from 'luxon';
import { defineSkill, z } from 'skillbot';
import { parsePeriod } from './parse.ts';
import { Granularity, isClockUnit } from './period.ts';

const date = (moment: DateTime) => moment.toISODate();
const instant = (moment: DateTime) => moment.toISO({ suppressMilliseconds: true });

export default defineSkill({
  input: z.object({
    text: z
      .string()
      .trim()
      .min(1)
      .max(200)
      .describe('only the words for the date or period, in English or Chinese, such as last month; never worked out'),
    order: z.enum(['dmy', 'mdy']).optional().describe('only if the message says whether the day or the month is first'),
  }),
  output: z.object({
    start: z.iso.date(),
    end: z.iso.date(),
    granularity: Granularity,
    starts_at: z.string(),
    ends_before: z.string(),
    time_zone: z.string(),
  }),
  async run({ text, order }, { now, timeZone }) {
    const { start, until, granularity } = parsePeriod(text, now, await timeZone(), order);
    return {
      start: date(start) ?? '',
      end: date(until.minus(1)) ?? '',
      granularity,
      starts_at: instant(start) ?? '',
      ends_before: instant(until) ?? '',
      time_zone: start.zone.name,
    };
  },
  reply({ start, end, granularity, starts_at, ends_before, time_zone }, { text }) {
    const exact = `${starts_at} up to ${ends_before}`;
    if (isClockUnit(granularity)) return `${text}: ${exact} (${time_zone}).`;
    return [`${text}: ${start === end ? start : `${start} to ${end}`} (${time_zone}).`, `Exactly: ${exact}.`];
  },
});
