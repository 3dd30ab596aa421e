import { defineSkill, SkillError, z } from 'skillbot';

const MAX_SHOWN = 5;

export default defineSkill({
  input: z.object({ what: z.string().trim().min(1).describe('words from the note, its id, or "everything"') }),
  output: z.object({ erased: z.number(), texts: z.array(z.string()) }),
  async run({ what }, { memory }) {
    if (/^(everything|all)$/i.test(what)) return { erased: await memory.forget('all'), texts: [] };
    const wanted = what.toLowerCase();
    const literal = (await memory.list()).filter(
      ({ id, text }) => id === wanted || text.toLowerCase().includes(wanted),
    );
    if (literal.length === 0) {
      const near = (await memory.list(what)).slice(0, MAX_SHOWN).map(({ id, text }) => `${id} (${text})`);
      throw new SkillError(
        'not_found',
        `Nothing that I keep here says that.${near.length > 0 ? ` Give the id of one of: ${near.join(', ')}` : ''}`,
      );
    }
    if (new Set(literal.map(({ text }) => text)).size > 1) {
      throw new SkillError(
        'invalid',
        `Several say that. Give the id of one of: ${literal
          .slice(0, MAX_SHOWN)
          .map(({ id, text }) => `${id} (${text})`)
          .join(', ')}`,
      );
    }
    return {
      erased: await memory.forget(literal.map(({ id }) => id)),
      texts: literal.slice(0, 1).map(({ text }) => text),
    };
  },
  reply: ({ erased, texts: [text] }) =>
    text ? `Forgotten: ${text}` : `I have erased all ${erased} things that I kept about you.`,
});
