import { digest, type Json, JsonObject, mapStrings } from '../json.ts';
import { coerce, optionsIn, propertiesOf, requiredOf } from '../skill/shape.ts';
import { parseArguments, unfenced } from './arguments.ts';

export interface Revision {
  args: JsonObject;
  /** False for a guess, which a person must see before anything comes of it. */
  certain: boolean;
}

const FILLER = /^(the|in|on|for|to|at|and|with|instead)$/i;
const SHAPES = [/^\S+@\S+$/, /^https?:/, /^-?[\d.,]+$/, /[./]/, /^-/];
/** Fewer shared characters than this are chance. */
const MIN_LIKENESS = 3;

/** Works a change such as "staging" or "worker-2" into the arguments of an earlier call, with no model. */
export function revise(args: JsonObject, schema: JsonObject, change: string): Revision | undefined {
  const fields = propertiesOf(schema);
  const certain = byName(args, schema, change) ?? bySwap(args, change) ?? byOptions(args, fields, change);
  const revision = certain ? { args: certain, certain: true } : byLikeness(args, schema, unfenced(change));
  return revision && { ...revision, args: JsonObject.parse(coerce(revision.args, schema)) };
}

/** "env=staging" */
function byName(args: JsonObject, schema: JsonObject, change: string): JsonObject | undefined {
  const [, name = ''] = /^(\w+)=/.exec(change) ?? [];
  return propertiesOf(schema).has(name) ? { ...args, ...parseArguments(change, schema, []) } : undefined;
}

/** "billing instead of api", "billing, not api" */
function bySwap(args: JsonObject, change: string): JsonObject | undefined {
  const [, wanted, unwanted] = /^(\S+?),? (?:instead of|rather than|not) (\S+)$/i.exec(change) ?? [];
  const swapped = wanted && unwanted ? swap(args, unwanted, wanted) : args;
  return digest(swapped) === digest(args) ? undefined : swapped;
}

/** "billing in staging", where each word is an option of exactly one field. */
function byOptions(args: JsonObject, fields: Map<string, JsonObject>, change: string): JsonObject | undefined {
  const words = change.split(/[\s,]+/).filter((word) => !FILLER.test(word));
  const pairs = words.flatMap((word) => {
    const owners = [...fields].filter(([, field]) =>
      optionsIn(field).some((each) => each.toLowerCase() === word.toLowerCase()),
    );
    return owners.length === 1 ? owners.map(([name]): [string, string] => [name, word]) : [];
  });
  return words.length > 0 && new Map(pairs).size === words.length
    ? { ...args, ...Object.fromEntries(pairs) }
    : undefined;
}

/** The new value takes the place of the word that looks most like it. */
function byLikeness(args: JsonObject, schema: JsonObject, change: string): Revision | undefined {
  const fields = propertiesOf(schema);
  const free = Object.entries(args).filter(([name]) => optionsIn(fields.get(name) ?? {}).length === 0);
  const words = [...new Set(free.flatMap(([, value]) => [value].flat().flatMap((item) => `${item}`.split(/\s+/))))];
  const alike = /\s/.test(change) ? [] : words.filter((word) => word !== change && shapeOf(word) === shapeOf(change));
  const [best, second] = alike
    .map((word) => ({ word, score: likeness(word, change) }))
    .sort((a, b) => b.score - a.score);
  const standsOut =
    best &&
    (second
      ? best.score >= MIN_LIKENESS && best.score > second.score
      : best.score >= MIN_LIKENESS || shapeOf(change) >= 0);
  if (standsOut) return { args: swap(args, best.word, change), certain: true };

  const [only, another] = free.filter(([name]) => free.length === 1 || requiredOf(schema).includes(name));
  if (!only || another) return undefined;
  const [name, value] = only;
  const last = alike.at(-1);
  if (last && /\s/.test(`${value}`)) return { args: swap(args, last, change), certain: false };
  return { args: { ...args, [name]: change }, certain: fields.size === 1 && !/\s/.test(`${value}${change}`) };
}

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
