import { digest, type Json, JsonObject, mapStrings } from '../base/json.ts';
import { is, tokensOf } from '../base/language/lexicon.ts';
import { coerce, optionsIn, propertiesOf, requiredOf } from '../base/shape.ts';
import { parseArguments, unfenced } from './arguments.ts';

export interface Revision {
  args: JsonObject;
  /** The words for a new time. */
  when?: string | undefined;
  /**
   * The change matched an argument, or there is only one that it could go to, or it is a guess that a person must see.
   */
  by: 'match' | 'elimination' | 'guess';
}

const SHAPES = [/^\S+@\S+$/, /^https?:/, /^-?[\d.,]+$/, /[./]/, /^-/];
/** Fewer shared characters than this are chance. */
const MIN_LIKENESS = 3;

/** Works a change that is no plain value into the arguments of an earlier call, such as "db.log" into a command. */
export function revise(args: JsonObject, schema: JsonObject, words: string): Revision | undefined {
  const change = unfenced(words);
  const matched = byName(args, schema, change) ?? bySwap(args, change);
  const revision = matched ? ({ args: matched, by: 'match' } as const) : byLikeness(args, schema, change);
  return revision && { ...revision, args: JsonObject.parse(coerce(revision.args, schema)) };
}

/** "env=staging" */
function byName(args: JsonObject, schema: JsonObject, change: string): JsonObject | undefined {
  const [, name = ''] = /^(\w+)=/.exec(change) ?? [];
  return propertiesOf(schema).has(name) ? { ...args, ...parseArguments(change, schema, []) } : undefined;
}

/** "billing instead of api", "billing, not api" */
function bySwap(args: JsonObject, change: string): JsonObject | undefined {
  const [, wanted, between = '', unwanted] = /^(\S+?),? (.+) (\S+)$/.exec(change) ?? [];
  const swapped =
    wanted && unwanted && tokensOf(between).every((token) => is(token, 'except')) ? swap(args, unwanted, wanted) : args;
  return differences(args, swapped) === 1 ? swapped : undefined;
}

/** The new value takes the place of the word that looks most like it. */
function byLikeness(args: JsonObject, schema: JsonObject, change: string): Revision | undefined {
  const fields = propertiesOf(schema);
  const free = Object.entries(args).filter(([name]) => optionsIn(fields.get(name) ?? {}).length === 0);
  const words = free.flatMap(([, value]) => [value].flat().flatMap((item) => `${item}`.split(/\s+/)));
  const alike = /\s/.test(change) ? [] : words.filter((word) => word !== change && shapeOf(word) === shapeOf(change));
  const [best, second] = alike
    .map((word) => ({ word, score: likeness(word, change) }))
    .sort((a, b) => b.score - a.score);
  const isClosest = best && best.score >= MIN_LIKENESS && best.score > (second?.score ?? 0);
  const isOnlyOfItsShape = best && !second && shapeOf(change) >= 0;
  if (isClosest || isOnlyOfItsShape) return { args: swap(args, best.word, change), by: 'match' };

  const [only, another] = free.filter(([name]) => free.length === 1 || requiredOf(schema).includes(name));
  if (!only || another) return undefined;
  const [name, value] = only;
  const last = alike.at(-1);
  // "Old Town" is one name, where "restart api" is not.
  const isName = `${value}`.split(/\s+/).every((word) => /^\p{Lu}/u.test(word));
  if (last && !isName && `${value}`.endsWith(` ${last}`)) return { args: swap(args, last, change), by: 'guess' };
  return {
    args: { ...args, [name]: change },
    by: fields.size === 1 && !/\s/.test(`${value}${change}`) ? 'elimination' : 'guess',
  };
}

const differences = (a: JsonObject, b: JsonObject) =>
  Object.keys(a).filter((name) => digest(a[name]) !== digest(b[name])).length;

const shapeOf = (word: string) => SHAPES.findIndex((shape) => shape.test(word));

/** How many characters the two share at their starts and ends. */
function likeness(a: string, b: string): number {
  const run = (x: string[], y: string[]) => [...x, ''].findIndex((character, at) => character !== y[at]);
  return run([...a], [...b]) + run([...a].reverse(), [...b].reverse());
}

function swap(args: JsonObject, from: string, to: string): JsonObject {
  const inText = (text: string) => text.replace(/\S+/g, (word) => (word === from ? to : word));
  const inValue = (value: Json) => (typeof value === 'number' && `${value}` === from ? to : mapStrings(value, inText));
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [name, inValue(value)]));
}
