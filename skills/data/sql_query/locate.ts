import { outlineOf } from './catalog.ts';
import { choose, type Database } from './database.ts';
import { matchesOf, topicsOf } from './relevance.ts';
import type { Outline } from './schema.ts';
import { is, placeOf, stemsOf, wordsOf } from './words.ts';

export interface Source {
  database: Database;
  tables: Outline[];
}

/** The database that the words name as one: "the shop database", "in shop". A bare name may be an ordinary word. */
export function namedIn(text: string, all: Database[]): string | undefined {
  const words = wordsOf(text).filter((word) => !is(word, 'determiner'));
  const mentions = all.flatMap(({ name }) => {
    const own = wordsOf(name);
    const at = placeOf(own, words);
    return at < 0 ? [] : { name, length: own.length, before: words[at - 1], after: words[at + own.length] };
  });
  const labelled = mentions.filter(({ before, after }) => is(before, 'database') || is(after, 'database'));
  const placed = mentions.filter(({ before, after }) => is(before, 'place') && !is(after, 'vague'));
  // Of `shop` and `shop_eu`, "in shop_eu" names the longer.
  const [best, second] = (labelled.length > 0 ? labelled : placed).sort((a, b) => b.length - a.length);
  return best && best.length > (second?.length ?? 0) ? best.name : undefined;
}

export const sourceOf = async (database: Database): Promise<Source> => ({
  database,
  tables: await outlineOf(database),
});

/** The database that a question is about: the one that is named, else the one whose tables clearly fit best. */
export async function locate(question: string, all: Database[], wanted: string | undefined): Promise<Database> {
  const name = wanted || namedIn(question, all);
  if (name || all.length === 1) return choose(all, name);

  // One database that is away must not stop questions about the others. The answer says which was used.
  const sources = (await Promise.allSettled(all.map(sourceOf))).flatMap((each) =>
    each.status === 'fulfilled' ? each.value : [],
  );
  const [best, second] = sources
    .map((source) => ({ source, fit: fitOf(question, source) }))
    .sort((a, b) => b.fit - a.fit);
  if (best && best.fit > (second?.fit ?? 0)) return best.source.database;
  const mentioned = all.filter((each) => placeOf(wordsOf(each.name), wordsOf(question)) >= 0);
  return choose(all, mentioned.length === 1 ? mentioned[0]?.name : undefined);
}

/** How many of the question's words are in the names of tables that it names. Columns are too alike to decide. */
function fitOf(question: string, { tables }: Source): number {
  const named = matchesOf(question, tables).filter(({ isNamed }) => isNamed);
  const stems = new Set(named.flatMap(({ table }) => stemsOf(table.name)));
  return [...topicsOf(question)].filter((stem) => stems.has(stem)).length;
}
