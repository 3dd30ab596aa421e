import { defineSkill, z } from 'skillbot';

export default defineSkill({
  input: z.object({ which: z.string().optional().describe('its id, or words from it') }),
  async prepare({ which }, { schedules }) {
    const { id, what } = await schedules.find(which, ({ next_at }) => next_at !== null);
    return { action: id, preview: `Cancel ${what} (${id})` };
  },
  run: (id, { schedules }) => schedules.cancel(id),
  reply: ({ id, what }) => `Cancelled for good: ${what} (${id})`,
});
