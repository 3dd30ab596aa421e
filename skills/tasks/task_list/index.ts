import { defineSkill } from 'skillbot';

export default defineSkill({
  run: async (_, { schedules }) => ({ schedules: (await schedules.list()).filter(({ next_at }) => next_at) }),
  reply({ schedules }) {
    const rows = schedules.map(({ id, what, channel, recurrence, next, owner }) => [
      channel ? `${what}, in #${channel}` : what,
      recurrence || 'once',
      next[0] ?? '',
      { person: owner },
      id,
    ]);
    return rows.length > 0
      ? { table: { columns: ['What', 'How often', 'Next', 'Owner', 'ID'], rows } }
      : 'Nothing is scheduled here.';
  },
});
