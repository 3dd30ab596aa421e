import { defineSkill, z } from 'skillbot';

const ELSEWHERE = 'A channel shows only what was said in it. A DM shows everything.';

export default defineSkill({
  input: z.object({ about: z.string().optional().describe('words to look for, if the message names a subject') }),
  output: z.object({ facts: z.array(z.object({ id: z.string(), kind: z.string(), text: z.string() })) }),
  run: async ({ about }, { memory }) => ({ facts: await memory.list(about) }),
  reply({ facts }) {
    const table = { columns: ['id', 'kind', 'text'], rows: facts.map(({ id, kind, text }) => [id, kind, text]) };
    return [facts.length > 0 ? { table } : 'I have nothing on that here.', ELSEWHERE];
  },
});
