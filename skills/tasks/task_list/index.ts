import { defineSkill } from 'skillbot';

export default defineSkill({
  run: async (_, { schedules }) => ({ schedules: (await schedules.list()).filter(({ next_at }) => next_at) }),
  reply({ schedules }) {
    const rows = schedules.map(({ id, what, recurrence, next, owner }) => [
      id,
      what,
      recurrence || 'once',
      next[0] ?? '',
      owner,
    ]);
    return rows.length > 0
      ? { table: { columns: ['id', 'what', 'how often', 'next', 'owner'], rows } }
      : 'Nothing is scheduled here.';
  },
});
