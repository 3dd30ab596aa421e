import { setImmediate as breathe } from 'node:timers/promises';
import { defineSkill, SkillError, z } from 'skillbot';
import { findDates, findEmails, findLinks, findNumbers } from './find.ts';

/** As long as a message may be. Chrono runs on the bot's thread, so text from elsewhere gets no more. */
const MAX_CHARACTERS = 12_000;
/** Stands in for what has been taken. Unlike a space, it does not join the words on either side into a date. */
const TAKEN = '\ufffc';

const Kind = z.enum(['emails', 'links', 'numbers', 'dates']);
const LABELS = { emails: 'E-mail addresses', links: 'Links', numbers: 'Numbers', dates: 'Dates' };
/** In this order, so that the digits of a link or a date are not also numbers. */
const FINDERS = [
  ['links', findLinks],
  ['emails', findEmails],
  ['dates', findDates],
  ['numbers', findNumbers],
] as const;

/** A pattern can only pass on the word that the person used. */
function kindNamed(word: unknown): unknown {
  const name = String(word).toLowerCase();
  if (/^(e-?mail|address|邮箱)/.test(name)) return 'emails';
  if (/^(link|url|链接)/.test(name)) return 'links';
  return /^(number|数字)/.test(name) ? 'numbers' : /^(date|日期)/.test(name) ? 'dates' : word;
}

const Items = z.array(z.string()).optional();

export default defineSkill({
  input: z.object({
    text: z.string().trim().min(1).describe('the text to look through, exactly as it was given'),
    kind: z.preprocess(kindNamed, Kind).optional().describe('only if just one kind is asked for'),
  }),
  output: z.object({ emails: Items, links: Items, numbers: Items, dates: Items }),
  async run({ text, kind }, { signal }) {
    if (text.length > MAX_CHARACTERS) {
      throw new SkillError('invalid', `That text is too long: I look through up to ${MAX_CHARACTERS} characters.`);
    }
    const found: Record<z.infer<typeof Kind>, string[]> = { emails: [], links: [], numbers: [], dates: [] };
    for (let line of text.replace(/[ \t]+/g, ' ').split(/[\r\n]+/)) {
      for (const [name, find] of FINDERS) {
        for (const { start, end } of find(line)) {
          found[name].push(line.slice(start, end));
          line = line.slice(0, start) + TAKEN.repeat(end - start) + line.slice(end);
        }
        if (name === kind) break;
      }
      await breathe(undefined, { signal });
    }
    // The same number twice is two amounts.
    const listed = (name: z.infer<typeof Kind>) => (name === 'numbers' ? found[name] : [...new Set(found[name])]);
    return Object.fromEntries((kind ? [kind] : Kind.options).map((name) => [name, listed(name)]));
  },
  reply(data, { kind }) {
    const parts = Kind.options.flatMap((name) => {
      const items = data[name] ?? [];
      return items.length > 0 ? [`${LABELS[name]} (${items.length}):`, { code: items.join('\n') }] : [];
    });
    const wanted = kind ? LABELS[kind].toLowerCase() : 'e-mail addresses, links, numbers or dates';
    return parts.length > 0 ? parts : `I found no ${wanted} in that text.`;
  },
});
