import type { Context } from './database.ts';
import type { Outline } from './schema.ts';
import { is, placeOf, stemOf, stemsOf, wordsOf } from './words.ts';

const MAX_SHOWN = 24;
/** The best matches, whose neighbours go before any weaker match. */
const MAX_LEADING = 4;
/** Encoding takes some milliseconds for each. */
const MAX_ENCODED = 200;
const WEIGHT = { wholeName: 4, nameWord: 3, column: 1 };

export interface Match {
  table: Outline;
  /** The question has its whole name. */
  isNamed: boolean;
  score: number;
}

/** The stems of the words that say what a question is about. */
export function topicsOf(question: string): Set<string> {
  const isIdle = (word: string) => is(word, 'filler', 'determiner', 'place', 'database') || /^\d+$/.test(word);
  return new Set(wordsOf(question).flatMap((word) => (isIdle(word) ? [] : stemOf(word))));
}

/** The tables that share words with the question, best first. A word that many tables have counts for less. */
export function matchesOf(question: string, tables: Outline[]): Match[] {
  const [said, topics] = [stemsOf(question), topicsOf(question)];
  const shared = (stems: string[]) => [...new Set(stems)].filter((stem) => topics.has(stem));
  const found = tables.map((table) => {
    const own = stemsOf(table.name.slice(table.name.lastIndexOf('.') + 1));
    const name = stemsOf(table.name);
    const isNamed = placeOf(own, said) >= 0 && shared(own).length > 0;
    return { table, isNamed, length: name.length, inName: shared(name), inColumns: shared(stemsOf(table.columns)) };
  });
  const counts = new Map<string, number>();
  for (const { inName, inColumns } of found) {
    for (const stem of new Set([...inName, ...inColumns])) counts.set(stem, (counts.get(stem) ?? 0) + 1);
  }
  const rarity = (stems: string[]) => stems.reduce((sum, stem) => sum + 1 / Math.sqrt(counts.get(stem) ?? 1), 0);
  return found
    .map(({ table, isNamed, length, inName, inColumns }) => {
      const byName =
        (isNamed ? WEIGHT.wholeName : 0) + (WEIGHT.nameWord * rarity(inName) * inName.length) / (length || 1);
      return { table, isNamed, score: byName + WEIGHT.column * rarity(inColumns) };
    })
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
}

/** The tables that a query for the question may need, the likeliest first. */
export async function tablesFor(question: string, tables: Outline[], encode: Context['encode']): Promise<Outline[]> {
  const matches = matchesOf(question, tables);
  const named = matches.filter(({ isNamed }) => isNamed).map(({ table }) => table);
  const matched = matches.map(({ table }) => table);
  const candidates = [...new Set([...matched, ...tables])];
  const alike = named.length > 0 ? [] : await byMeaning(question, candidates.slice(0, MAX_ENCODED), encode);
  const leading =
    named.length > 0
      ? named.slice(0, 2 * MAX_LEADING)
      : [...matched.slice(0, MAX_LEADING / 2), ...alike.slice(0, MAX_LEADING / 2)];

  const names = new Set(leading.map(({ name }) => name.toLowerCase()));
  const wanted = new Set(leading.flatMap(({ parents }) => parents.map((name) => name.toLowerCase())));
  const links = ({ parents }: Outline) => new Set(parents.filter((name) => names.has(name.toLowerCase()))).size;
  const joined = [
    ...candidates.filter((table) => links(table) > 1),
    ...candidates.filter(({ name }) => wanted.has(name.toLowerCase())),
    ...matched.slice(0, MAX_LEADING),
    ...candidates.filter((table) => links(table) === 1),
  ];
  // A small database is shown whole, since words can miss the table that is meant.
  const rest = tables.length <= MAX_SHOWN || leading.length === 0 ? tables : [];
  return [...new Set([...leading, ...joined, ...matched, ...alike, ...rest])].slice(0, MAX_SHOWN);
}

/** For "clients" where the table is `customers`, and for other languages. Empty without encoders. */
async function byMeaning(question: string, tables: Outline[], encode: Context['encode']): Promise<Outline[]> {
  if (tables.length < 2) return [];
  const texts = tables.map(
    ({ name, columns }) => `${wordsOf(name).join(' ')}: ${wordsOf(columns).slice(0, 12).join(' ')}`,
  );
  const encodings = (await encode([question, ...texts])).filter(({ vectors }) => vectors[0]);
  const likeness = (at: number) => encodings.reduce((sum, { vectors }) => sum + dot(vectors[0], vectors[at + 1]), 0);
  return (encodings.length > 0 ? tables : [])
    .map((table, at) => ({ table, score: likeness(at) }))
    .sort((a, b) => b.score - a.score)
    .map(({ table }) => table);
}

const dot = (a: Float32Array | undefined, b: Float32Array | undefined) =>
  a?.reduce((sum, value, at) => sum + value * (b?.[at] ?? 0), 0) ?? 0;
