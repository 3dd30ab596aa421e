import { defineSkill, type Fact, fold, SkillError, z } from 'skillbot';

const MAX_SHOWN = 5;
const PRONOUN = /^(?:about )?(?:me|it|this|that|them|these|those)$/i;

/** With a blank around each word, so that "AI" is not found in "email". A script without spaces has a word in each sign. */
const wordsOf = (text: string) =>
  ` ${
    fold(text)
      .match(/[a-z\d\p{sc=Cyrillic}\p{sc=Greek}]+|[\p{L}\p{N}]/gu)
      ?.join(' ') ?? ''
  } `;

function choiceOf(facts: Fact[]): string {
  const shown = facts.slice(0, MAX_SHOWN).map(({ id, text }) => `${id} (${text})`);
  return ` Give the id of one of: ${shown.join(', ')}`;
}

export default defineSkill({
  input: z.object({ what: z.string().trim().min(1).describe('words from the note, its id, or "everything"') }),
  output: z.object({ erased: z.number(), texts: z.array(z.string()) }),
  async run({ what }, { memory }) {
    if (/^(everything|all)$/i.test(what)) return { erased: await memory.forget('all'), texts: [] };
    if (PRONOUN.test(what)) throw new SkillError('invalid', 'Say words from the note, or "forget everything".');
    const wanted = wordsOf(what);
    const literal = (await memory.list()).filter(
      ({ id, text }) => id === what.toLowerCase() || (wanted.trim() && wordsOf(text).includes(wanted)),
    );
    if (literal.length === 0) {
      const near = await memory.list(what);
      throw new SkillError('not_found', `No note here contains “${what}”.${near.length > 0 ? choiceOf(near) : ''}`);
    }
    if (new Set(literal.map(({ text }) => text)).size > 1)
      throw new SkillError('invalid', `Several notes contain “${what}”.${choiceOf(literal)}`);
    return {
      erased: await memory.forget(literal.map(({ id }) => id)),
      texts: literal.slice(0, 1).map(({ text }) => text),
    };
  },
  reply: ({ erased, texts: [text] }) =>
    text ? `Forgotten: ${text}` : `I have erased all ${erased} things that I kept about you.`,
});
