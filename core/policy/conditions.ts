import { join } from 'node:path';
import { reasonOf } from '../base/errors.ts';
import { isObject, type Json, JsonObject } from '../base/json.ts';
import { passes, typesOf } from '../base/shape.ts';
import { textOf } from '../base/template.ts';
import { TOO_SLOW, withinTimeLimit } from '../base/time-limit.ts';
import type { ArgumentRule } from './rules.ts';

/** A rule that may apply is neither used to loosen nor passed over, so doubt never opens anything. */
type Match = 'yes' | 'no' | 'maybe';

/** JSON Schema lets a value of any other type pass these keywords. */
const KEYWORDS = {
  number: ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
  string: ['pattern', 'format', 'minLength', 'maxLength'],
  array: ['items', 'contains', 'minItems', 'maxItems'],
};

const COMBINATORS = ['anyOf', 'allOf', 'oneOf', 'not', 'if', 'then', 'else'];

function typesAskedBy(condition: Json): string[] {
  if (!isObject(condition)) return [];
  const own = Object.entries(KEYWORDS).flatMap(([type, words]) =>
    words.some((word) => word in condition) ? type : [],
  );
  const inner = COMBINATORS.flatMap((word) => condition[word] ?? []).flatMap(typesAskedBy);
  return [...own, ...(condition.type === 'array' ? ['array'] : []), ...inner];
}

/** The service behind a skill may well take "PROD" for "prod", and "#ops" for "ops". */
const fold = (value: Json) => textOf(value).normalize('NFKC').trim().toLowerCase().replace(/^[#@]/, '');

/** Folds the texts of a value, or those that a schema lists. */
function folded(json: Json, isValue: boolean): Json {
  if (Array.isArray(json)) return json.map((item) => folded(item, isValue));
  if (!isObject(json)) return isValue && typeof json === 'string' ? fold(json) : json;
  const inner = Object.entries(json).map(([key, item]) => [
    key,
    folded(item, isValue || ['const', 'enum'].includes(key)),
  ]);
  return Object.fromEntries(inner);
}

/** A relative path may name the file that an absolute one does. */
const mayName = (written: Json, value: Json) =>
  fold(written) === fold(value) || (fold(value).startsWith('/') && fold(value).endsWith(join('/', fold(written))));

/**
 * The rules that could be the first to match, with undefined if possibly none does. With `isPartial`, an argument that
 * is absent may still have any value. `typed` holds the arguments before a skill gave them its own spelling.
 */
export function rulesFor(
  rules: ArgumentRule[],
  args: JsonObject,
  { isPartial = false, typed = args } = {},
): (ArgumentRule | undefined)[] {
  const possible: ArgumentRule[] = [];
  for (const rule of rules) {
    const matches = Object.entries(rule.when ?? {}).map(([name, condition]): Match => {
      const [value = null, asTyped = null] = [args, typed].map((each) =>
        Object.hasOwn(each, name) ? each[name] : null,
      );
      if (value === null) return isPartial ? 'maybe' : 'no';
      const match = matchOf(condition, value);
      const isRespelt = asTyped !== null && asTyped !== value;
      return match === 'no' && isRespelt && matchOf(condition, asTyped) !== 'no' ? 'maybe' : match;
    });
    if (matches.includes('no')) continue;
    possible.push(rule);
    if (!matches.includes('maybe')) return possible;
  }
  return [...possible, undefined];
}

function matchOf(condition: Json, value: Json): Match {
  const types = typesAskedBy(condition);
  if (Array.isArray(value) && !types.includes('array')) {
    const [only = 'no', another] = new Set(value.map((item) => matchOf(condition, item)));
    return another ? 'maybe' : only;
  }
  if (!isObject(condition)) {
    const values = [condition].flat();
    return values.includes(value) ? 'yes' : values.some((written) => mayName(written, value)) ? 'maybe' : 'no';
  }
  if (types.some((type) => type !== (Array.isArray(value) ? 'array' : typeof value))) return 'maybe';
  const match = withinTimeLimit((): Match => {
    const loosely = passes(JsonObject.parse(folded(condition, false)), folded(value, true));
    if (!passes(condition, value)) return loosely ? 'maybe' : 'no';
    // Only a negation can pass a value for its spelling alone.
    return loosely || !/"(not|oneOf|if)":/.test(JSON.stringify(condition)) ? 'yes' : 'maybe';
  });
  return match === TOO_SLOW ? 'maybe' : match;
}

/** Why a condition could never match an argument with this schema, if so. */
export function faultInCondition(condition: Json, field: JsonObject): string | undefined {
  const [asked] = typesAskedBy(condition);
  const own = asked !== 'array' && isObject(field.items) ? field.items : field;
  const types = typesOf(own).map((type) => (type === 'integer' ? 'number' : type));
  const takes = (type: string) => types.length === 0 || types.includes(type);
  if (isObject(condition)) {
    try {
      passes(condition, null);
    } catch (error) {
      return `not a valid JSON Schema (${reasonOf(error)})`;
    }
    const bound = (word: string) => [condition[word], own[word]].filter((value) => typeof value === 'number');
    if (Math.max(...bound('minimum')) > Math.min(...bound('maximum'))) return 'no value is within those bounds';
    return asked && !takes(asked) ? `that tests a value of type ${asked}, and this is a ${types[0]}` : undefined;
  }
  const values = [condition].flat();
  const listed = Array.isArray(own.enum) ? own.enum : undefined;
  const stranger = values.find((value) => (listed ? !listed.includes(value) : !takes(typeof value)));
  if (values.length === 0 || stranger === null) return 'give a value, a list of values or a JSON Schema';
  if (stranger === undefined) return undefined;
  const advice = listed ? `Use one of ${listed.join(', ')}` : takes('string') ? 'Quote it' : `Give a ${types[0]}`;
  return `it is never ${JSON.stringify(stranger)}. ${advice}`;
}

const BOUNDS = new Map(
  Object.entries({
    minimum: 'at least',
    maximum: 'at most',
    exclusiveMinimum: 'over',
    exclusiveMaximum: 'under',
    pattern: 'like',
  }),
);

/** As in "env is prod and amount is at most 50". */
export function describeWhen({ when = {} }: ArgumentRule): string {
  const words = (condition: Json) =>
    isObject(condition)
      ? Object.entries(condition)
          .map(([keyword, value]) => `${BOUNDS.get(keyword) ?? keyword} ${textOf(value)}`)
          .join(' and ')
      : [condition].flat().join(' or ');
  return Object.entries(when)
    .map(([name, condition]) => `${name} is ${words(condition) || 'given'}`)
    .join(' and ');
}
