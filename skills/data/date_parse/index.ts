import { defineSkill, isClockUnit, z } from 'skillbot';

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
    granularity: z.enum(['second', 'minute', 'hour', 'day', 'week', 'month', 'quarter', 'year']),
    starts_at: z.string(),
    ends_before: z.string(),
    time_zone: z.string(),
  }),
  run: ({ text, order }, { dates }) => dates.read(text, { order }),
  reply({ start, end, granularity, starts_at, ends_before, time_zone }, { text }) {
    const exact = `${starts_at} up to ${ends_before}`;
    if (isClockUnit(granularity)) return `${text}: ${exact} (${time_zone}).`;
    return [`${text}: ${start === end ? start : `${start} to ${end}`} (${time_zone}).`, `Exactly: ${exact}.`];
  },
});
