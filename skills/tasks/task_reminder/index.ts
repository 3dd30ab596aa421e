import { defineSkill, request, SkillError, z } from 'skillbot';

const ASKING =
  /^(?:please |can you |could you )?(?:(?:remind|ping|nudge) me|set a reminder(?: for)?)?,? ?(?:to |that |about |of )?|提醒我/gi;

export default defineSkill({
  input: z.object({
    text: request().describe('what to be reminded of, and when'),
    when: z.string().optional().describe('the time, if the text does not give it'),
  }),
  async prepare({ text, when }, { schedules }) {
    if (/remind me.*remind me/is.test(text)) throw new SkillError('invalid', 'Ask for one reminder at a time.');
    const { timing, rest } = await schedules.readTiming(when ?? text);
    const say =
      (when ? text : rest).replace(ASKING, '').replace(/^[\s,:]+|[\s,?]+$/g, '') || 'You asked me to remind you.';
    return {
      action: { say, timing },
      preview: `${say}\n${timing.words ?? new Date(timing.at).toISOString()} (${timing.zone})`,
    };
  },
  run: ({ say, timing }, { schedules }) => schedules.add({ say }, timing),
  reply: ({ id, what, recurrence, next }) => [
    `I will remind you ${recurrence ? `${recurrence}, first ` : ''}on ${next[0]}: ${what}`,
    `To undo that, say: cancel reminder ${id}`,
  ],
});
