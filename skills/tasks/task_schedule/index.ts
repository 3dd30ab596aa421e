import { defineSkill, request, z } from 'skillbot';
import { readSchedule } from './read.ts';

export default defineSkill({
  input: z.object({
    task: request().describe('what to do, and when'),
    when: z.string().optional().describe('the time, if the task does not give it'),
    channel: z.string().optional().describe('another channel to post in, such as #ops'),
  }),
  async prepare({ task: words, when, channel: given }, { schedules }) {
    const { task, timing, channel = given } = await readSchedule(schedules, words, when);
    const to = channel ? await schedules.readChannel(channel, task) : undefined;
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
    return {
      action: { task, timing, to },
      preview: [...call, time, ...(to ? [`Posted in #${to.name}`] : [])].join('\n'),
    };
  },
  run: ({ task, timing, to }, { schedules }) => schedules.add(task, timing, to),
  reply: ({ id, what, recurrence, next, channel }) => [
    {
      line: [
        'Scheduled ',
        { strong: what },
        `${recurrence && `, ${recurrence}`}${channel ? `, in #${channel}` : ''} (${id}). Next:`,
      ],
    },
    next.join('\n'),
  ],
});
