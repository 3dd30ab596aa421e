import { defineSkill, request, SkillError, z } from 'skillbot';

export default defineSkill({
  input: z.object({
    task: request().describe('what to do, and when'),
    when: z.string().optional().describe('the time, if the task does not give it'),
  }),
  async prepare({ task: words, when }, { schedules }) {
    const said = words.replace(/^schedule\b/i, '');
    const { timing, rest } = await schedules.readTiming(when ?? said);
    const stray = when ? rest : /^(.*?)(?:^| )![a-z]/is.exec(rest.replace(/^[\s,:]*(?:run )?/i, ''))?.[1];
    if (stray)
      throw new SkillError('invalid', `What does "${stray}" mean for the time? Say it all again in other words.`);
    const bare = (when ? said : rest).replace(/^[\s,:]*|\s+for$/gi, '');
    // "Post X here" asks for X, which is posted here in any case.
    const task = await schedules.readTask(
      bare.replace(/^(?:post|send|show) (?:me )?(.+?) (?:here|in this channel)$/i, 'show $1'),
    );
    const call =
      'skill' in task
        ? [
            task.skill,
            ...Object.entries(task.args).map(
              ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
            ),
          ]
        : [task.say];
    const first = new Date(timing.at).toLocaleString('en-GB', {
      timeZone: timing.zone,
      dateStyle: 'full',
      timeStyle: 'short',
    });
    const time = `${timing.words ? `${timing.words}, first on` : 'On'} ${first} (${timing.zone})`;
    return { action: { task, timing }, preview: [...call, time].join('\n') };
  },
  run: ({ task, timing }, { schedules }) => schedules.add(task, timing),
  reply: ({ id, what, recurrence, next }) => [
    `Scheduled ${what}${recurrence ? `, ${recurrence}` : ''} (${id}). Next:`,
    ...next,
  ],
});
