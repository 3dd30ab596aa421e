import { defineSkill, z } from 'skillbot';

const DAY_MS = 86_400_000;

export default defineSkill({
  input: z.object({
    days: z.int().min(1).max(90).default(7).describe('how many days to look back'),
    contains: z.string().optional().describe('a word that the action must have, such as prod'),
  }),
  async run({ days, contains }, { history, now, timeZone }) {
    const changes = await history.changes(now - days * DAY_MS, contains);
    return { changes, hidden: changes.filter(({ action }) => !action).length, zone: await timeZone() };
  },
  reply({ changes, hidden, zone }, { days }) {
    const rows = changes.map(({ at, skill, action, requester, approved_by, result }) => [
      new Date(at).toLocaleString('sv', { timeZone: zone }).slice(0, 16),
      skill,
      action,
      requester,
      approved_by.join(' '),
      result,
    ]);
    return [
      `${rows.length} ${rows.length === 1 ? 'change' : 'changes'} in the last ${days} days (${zone}).`,
      ...(rows.length > 0
        ? [{ table: { columns: ['when', 'skill', 'action', 'asked by', 'approved by', 'result'], rows } }]
        : []),
      hidden > 0 ? `Ask me in a DM to see the actions that were asked for elsewhere.` : '',
    ];
  },
});
