import { defineSkill, z } from 'skillbot';

export default defineSkill({
  input: z.object({
    when: z.string().optional().describe('the day to leave out; by default the next run'),
    which: z.string().optional().describe('the schedule’s id, or words from it'),
  }),
  async prepare({ when, which }, { schedules }) {
    const { id, what } = await schedules.find(which, ({ recurrence }) => recurrence !== '');
    // Late in the day, so that "today" has not passed.
    const on = when ? (await schedules.readTiming(`${when} at 23:59`)).timing.at : undefined;
    return { action: { id, on }, preview: `Skip ${when ?? 'the next run'} of ${what} (${id})` };
  },
  run: ({ id, on }, { schedules }) => schedules.skip(id, on),
  reply: ({ id, what, next }, { when }) => [`I will skip ${when ?? 'the next run'} of ${what} (${id}). Next:`, ...next],
});
