import { defineSkill, request, z } from 'skillbot';

export default defineSkill({
  input: z.object({
    task: request().describe('what to do, and when'),
    when: z.string().optional().describe('the time, if the task does not give it'),
  }),
  async prepare({ task: words, when }, { schedules }) {
    const { timing, rest } = await schedules.readTiming(when ?? words);
    const bare = (when ? words : rest).replace(/^(?:schedule)?[\s,:]*|\s+for$/gi, '');
    // "Post X here" asks for X, which is posted here in any case.
    const task = await schedules.readTask(
      bare.replace(/^(?:post|send|show) (?:me )?(.+?) (?:here|in this channel)$/i, 'show $1'),
    );
    return { action: { task, timing } };
  },
  run: ({ task, timing }, { schedules }) => schedules.add(task, timing),
  reply: ({ id, what, recurrence, next }) => [
    `Scheduled ${what}${recurrence ? `, ${recurrence}` : ''} (${id}). Next:`,
    ...next,
  ],
});
