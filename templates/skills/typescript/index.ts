import { defineSkill, z } from 'skillbot';

export default defineSkill({
  input: z.object({ text: z.string().describe('the text to count') }),
  output: z.object({ words: z.number() }),
  run: ({ text }) => ({ words: text.split(/\s+/).filter(Boolean).length }),
  reply: ({ words }) => `That is ${words} words.`,
});
