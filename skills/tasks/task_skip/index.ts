import { defineSkill, SkillError, z } from 'skillbot';

export default defineSkill({
  input: z.object({
    when: z.string().optional().describe('the day to leave out; by default the next run'),
    which: z.string().optional().describe('the schedule’s id, or words from it'),
  }),
  async prepare({ when, which }, { schedules, dates }) {
    const { id, what } = await schedules.find(which, ({ recurrence }) => recurrence !== '');
    const day = when ? await dates.read(when) : undefined;
    if (day && (day.granularity !== 'day' || day.start !== day.end))
      throw new SkillError('invalid', 'Which day is to be skipped? Give one, with no hour.');
    const on = day && (Date.parse(day.starts_at) + Date.parse(day.ends_before)) / 2;
    return { action: { id, on }, preview: `Skip ${when ?? 'the next run'} of ${what} (${id})` };
  },
  run: ({ id, on }, { schedules }) => schedules.skip(id, on),
  reply: ({ id, what, next }, { when }) => [`I will skip ${when ?? 'the next run'} of ${what} (${id}). Next:`, ...next],
});
