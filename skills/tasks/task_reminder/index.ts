import { defineSkill, request, SkillError, z } from 'skillbot';

const ASKING = /(?:\b(?:please|can you|could you) )*\b(?:(?:remind|ping|nudge) me|set a reminder(?: for)?)\b|提醒我/i;
const REFUSING =
  /\b(?:not|don['’]?t|never|no need to) (?:ever |please )?(?:remind|ping|nudge) me\b|(?:不要|不用|不必|别)再?提醒我/i;
const CHANNEL = /^(?:please )?remind (?:(?:the team|everyone|everybody|us|me) in )?(#[^\s,:]+)/i;
const OPENING = /^[\s,:：，]*(?:(?:to|that|about|of)\s+)?/i;

export default defineSkill({
  input: z.object({
    text: request().describe('what to be reminded of, and when'),
    when: z.string().optional().describe('the time, if the text does not give it'),
  }),
  async prepare({ text: said, when }, { schedules }) {
    const [text, channel] = [said.replace(CHANNEL, 'remind me'), CHANNEL.exec(said)?.[1]];
    if (REFUSING.test(text))
      throw new SkillError('refused', 'I set no reminder. To drop one, say: cancel the reminder about …');
    if (/remind me.*remind me/is.test(text)) throw new SkillError('invalid', 'Ask for one reminder at a time.');
    const words = text.replace(ASKING, ' ').trim();
    const { timing, rest } = await schedules.readTiming(when ?? words, { isIntroduced: ASKING.test(text) });
    // "Book the table for Saturday" says nothing of when to remind.
    const stray = when ? rest : / (for)$/i.exec(rest)?.[1];
    if (stray)
      throw new SkillError('invalid', `What does "${stray}" mean for the time? Say it all again in other words.`);

    const say = (when ? words : rest).replace(OPENING, '').replace(/[\s,?]+$/, '') || 'You asked me to remind you.';
    const to = channel ? await schedules.readChannel(channel, { say }) : undefined;
    return {
      action: { say, timing, to },
      preview: `${say}\n${timing.words ?? new Date(timing.at).toISOString()} (${timing.zone})${to ? `\nPosted in #${to.name}` : ''}`,
    };
  },
  run: ({ say, timing, to }, { schedules }) => schedules.add({ say }, timing, to),
  reply: ({ id, what, recurrence, next, channel }) => [
    `I will remind ${channel ? `#${channel}` : 'you'} ${recurrence ? `${recurrence}, first ` : ''}on ${next[0]}: ${what}`,
    `To undo that, say: cancel reminder ${id}`,
  ],
});
