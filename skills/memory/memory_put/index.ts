import { defineSkill, z } from 'skillbot';

export default defineSkill({
  input: z.object({ text: z.string().trim().min(1).describe('what to remember') }),
  output: z.object({ text: z.string() }),
  async run({ text }, { memory }) {
    await memory.put(text);
    return { text };
  },
  reply: ({ text }) => `I will remember: ${text}`,
});
