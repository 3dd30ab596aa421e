import { defineSkill, request, SkillError, z } from 'skillbot';

export default defineSkill({
  input: z.object({
    until: z.string().optional().describe('when it is to come back; by default in 10 minutes'),
    which: z.string().optional().describe('its id, or words from it; by default your latest'),
    said: request().optional(),
  }),
  async prepare({ until: given, which, said = '' }, { schedules, user, dates }) {
    if (!given && (await dates.find(said)).period) throw new SkillError('invalid', 'Say "snooze until" and the time.');
    const until = given ?? 'in 10 minutes';
    const fired = (await schedules.list()).filter((each) => each.owner === user && each.is_reminder && each.fired_at);
    const latest = fired.sort((a, b) => (b.fired_at ?? 0) - (a.fired_at ?? 0))[0];
    const { id, what } = await schedules.find(which ?? latest?.id, () => true);
    const words = until.replace(/^(?:for |by )(?:another )?|^(?=(?:[\d.]+ ?[mhdw]|an? |half ))/i, 'in ');
    const { timing, rest } = await schedules.readTiming(words);
    if (/\w/.test(rest) || timing.words)
      throw new SkillError('invalid', 'Until when? Give one time, and nothing else.');
    return { action: { id, at: timing.at }, preview: `Snooze ${what} (${id}) until ${until}` };
  },
  run: ({ id, at }, { schedules }) => schedules.snooze(id, at),
  reply: ({ what, next }) => `Snoozed until ${next[0]}: ${what}`,
});
