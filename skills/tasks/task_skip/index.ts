import { defineSkill, request, SkillError, z } from 'skillbot';

export default defineSkill({
  input: z.object({
    when: z.string().optional().describe('the day to leave out; by default the next run'),
    which: z.string().optional().describe('the schedule’s id, or words from it'),
    said: request().optional(),
  }),
  async prepare({ when, which, said = '' }, { schedules, dates }) {
    const { id, what } = await schedules.find(which, ({ recurrence }) => recurrence !== '');
    const day = when ? await dates.read(when) : (await dates.find(which ? said.replace(which, '') : said)).period;
    if (day && (day.granularity !== 'day' || day.start !== day.end))
      throw new SkillError('invalid', 'Which day is to be skipped? Give one, with no hour.');
    const on = day && (Date.parse(day.starts_at) + Date.parse(day.ends_before)) / 2;
    return {
      action: { id, on, day: when ?? day?.start },
      preview: `Skip ${when ?? day?.start ?? 'the next run'} of ${what} (${id})`,
    };
  },
  run: async ({ id, on, day = 'the next run' }, { schedules }) => ({ ...(await schedules.skip(id, on)), day }),
  reply: ({ id, what, next, day }) => [`I will skip ${day} of ${what} (${id}). Next:`, ...next],
});
