import { isObject, type Json, type JsonObject, objectsIn } from '../../base/json.ts';
import { FILE_FORMAT, propertiesOf, REQUEST_FORMAT, requiredOf } from '../../base/shape.ts';

/** Below this many objects, only the type of a value is checked. The service checks the rest. */
const MAX_DEPTH = 4;

const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];
const TEXTS = ['title', 'description', 'format'];
const FLAGS = ['uniqueItems', 'writeOnly', 'readOnly'];
const COUNTS = ['minLength', 'maxLength', 'minItems', 'maxItems', 'minProperties', 'maxProperties'];

/** Real files write `"required": "false"` and `"maximum": "50"`. */
export const flagOf = (value: Json | undefined) =>
  /^(true|false)$/.test(`${typeof value === 'object' ? '' : value}`) ? `${value}` === 'true' : undefined;
const numberOf = (value: Json | undefined) =>
  typeof value === 'number' || (typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value)) ? Number(value) : undefined;

/** A description without its links' targets, which mostly lead into the service's own pages. */
export const proseOf = (value: Json | undefined) =>
  typeof value === 'string' ? value.replace(/\[([^[\]]+)\]\([^()\s]+\)/g, '$1').trim() : '';

const listOf = (value: Json | undefined) => (Array.isArray(value) ? value : []);
const typesIn = ({ type = [] }: JsonObject) => [type].flat().map(String);

export const brokenReference = () => new Error('it has a reference that cannot be followed');

/**
 * Another program's schema, of any dialect and with its references resolved, as the plain JSON Schema that the reading,
 * forms and the model understand. What cannot be said there is left for the service to check.
 */
export function plainSchema(given: Json | undefined, above: Json[] = [], depth = 0): JsonObject {
  if (given === null || (isObject(given) && typeof given.$ref === 'string')) throw brokenReference();
  if (!isObject(given)) return {};
  if (above.includes(given)) return pick(given, MAX_DEPTH);
  const inner = (schema: Json | undefined, levels = 0) => plainSchema(schema, [...above, given], depth + levels);
  const own = pick(given, depth);

  if (isObject(given.properties) && depth < MAX_DEPTH) {
    const all = Object.entries(given.properties).map(([name, field]): [string, JsonObject] => [name, inner(field, 1)]);
    own.properties = Object.fromEntries(all.filter(([, { readOnly }]) => !readOnly));
    const readOnly = all.flatMap(([name, field]) => (field.readOnly ? name : []));
    if (own.required) own.required = requiredOf(own).filter((name) => !readOnly.includes(name));
    if (flagOf(given.additionalProperties) === false && !given.patternProperties) own.additionalProperties = false;
  }
  if (isObject(given.additionalProperties)) own.additionalProperties = inner(given.additionalProperties, 1);
  else if (flagOf(given.additionalProperties)) own.additionalProperties = true;
  if (given.items !== undefined && !Array.isArray(given.items) && !given.prefixItems) own.items = inner(given.items);

  const options = listOf(given.anyOf ?? given.oneOf).map((option) => inner(option));
  const parts = [
    own,
    ...listOf(given.allOf).map((part) => inner(part)),
    ...(options.length > 0 ? [either(options)] : []),
  ];
  const whole = parts.reduce(both);
  return flagOf(given.nullable) ? either([whole, { type: 'null' }]) : whole;
}

/** The keywords that hold no schema. */
function pick(given: JsonObject, depth: number): JsonObject {
  const types = typesIn(given).map((type) => type.toLowerCase());
  const implied = given.properties ? ['object'] : given.items ? ['array'] : [];
  const type = types.length > 0 && types.every((each) => TYPES.includes(each)) ? [...new Set(types)] : implied;
  const bound = (side: string, exclusive: string): [string, Json | undefined][] =>
    flagOf(given[exclusive])
      ? [[exclusive, numberOf(given[side])]]
      : [side, exclusive].map((key) => [key, numberOf(given[key])]);
  const values = given.const === undefined ? listOf(given.enum) : [given.const];
  const required = listOf(given.required).filter((name) => typeof name === 'string');
  const entries: [string, Json | undefined][] = [
    ['type', type.length > 1 ? type : type[0]],
    ...TEXTS.map((key): [string, Json | undefined] => [key, proseOf(given[key]) || undefined]),
    ...FLAGS.map((key): [string, Json | undefined] => [key, flagOf(given[key])]),
    ...COUNTS.map((key): [string, Json | undefined] => [
      key,
      /^\d+$/.test(`${given[key]}`) ? Number(given[key]) : undefined,
    ]),
    ...bound('minimum', 'exclusiveMinimum'),
    ...bound('maximum', 'exclusiveMaximum'),
    ['enum', values.length > 0 ? [...new Set(values)] : undefined],
    ['pattern', patternOf(given.pattern)],
    ['default', given.default],
    ['required', required.length > 0 && depth < MAX_DEPTH ? [...new Set(required)] : undefined],
  ];
  // Those two formats would hand a file of this machine, or the whole message, to the service.
  const isOurs = (key: string, value: Json) => key === 'format' && (value === FILE_FORMAT || value === REQUEST_FORMAT);
  return Object.fromEntries(
    entries.flatMap(([key, value]) => (value === undefined || isOurs(key, value) ? [] : [[key, value]])),
  );
}

/** Other languages allow `\-` and `\_`, which Unicode mode does not. A pattern that still fails is left out. */
function patternOf(given: Json | undefined): string | undefined {
  if (typeof given !== 'string') return undefined;
  const pattern = given.replace(/\\(.)/g, (escaped, sign: string) =>
    /[-_ !"#%&',:;<=>@`~]/.test(sign) ? `\\x${sign.charCodeAt(0).toString(16)}` : escaped,
  );
  try {
    return new RegExp(pattern, 'u') && pattern;
  } catch {
    return undefined;
  }
}

/** A schema for what passes both. Where they give one keyword twice, the first wins. */
function both(a: JsonObject, b: JsonObject): JsonObject {
  const [first, second] = [propertiesOf(a), propertiesOf(b)];
  const names = [...new Set([...first.keys(), ...second.keys()])];
  const required = [...new Set([...requiredOf(a), ...requiredOf(b)])];
  // Each part of a whole names only its own properties.
  const { additionalProperties, ...rest } = { ...b, ...a };
  return {
    ...rest,
    ...(additionalProperties !== undefined && (first.size === 0 || second.size === 0) && { additionalProperties }),
    ...(names.length > 0 && {
      properties: Object.fromEntries(names.map((name) => [name, both(first.get(name) ?? {}, second.get(name) ?? {})])),
    }),
    ...(required.length > 0 && { required }),
  };
}

/** A schema for what passes any. A list of constants, and a value that may be null, need no `anyOf`. */
export function either(given: JsonObject[]): JsonObject {
  const options = [...new Map(given.map((option) => [JSON.stringify(option), option])).values()];
  const [only, another] = options.filter(({ type }) => type !== 'null');
  if (!only) return { type: 'null' };
  const whole = another ? merged(options.filter(({ type }) => type !== 'null')) : only;
  if (!options.some(({ type }) => type === 'null')) return whole;
  return {
    ...whole,
    ...(whole.type && { type: [...new Set([...typesIn(whole), 'null'])] }),
    ...(whole.enum && { enum: [...new Set([...listOf(whole.enum), null])] }),
    ...(whole.anyOf && { anyOf: [...listOf(whole.anyOf), { type: 'null' }] }),
  };
}

function merged(options: JsonObject[]): JsonObject {
  if (!options.every((option) => option.enum)) return { anyOf: options };
  const values = [...new Set(options.flatMap((option) => listOf(option.enum)))];
  const types = [...new Set(options.flatMap(typesIn))];
  const titled = options.filter((option) => typeof option.title === 'string' && listOf(option.enum).length === 1);
  return {
    ...(options.every(({ type }) => type) && { type: types.length > 1 ? types : (types[0] ?? 'string') }),
    enum: values,
    // So that a number which stands for something can be given by its name.
    ...(titled.length > 0 && {
      aliases: Object.fromEntries(titled.map((option) => [`${option.title}`, listOf(option.enum)[0] ?? null])),
    }),
  };
}

/** An object's schema with every argument under `properties`, also those that only one of its alternatives has. */
export function asArguments(schema: JsonObject): JsonObject {
  const options = objectsIn(schema.anyOf)
    .filter(({ type }) => type !== 'null')
    .map(asArguments);
  const shared = requiredOf(options[0] ?? {}).filter((name) =>
    options.every((option) => requiredOf(option).includes(name)),
  );
  const required = [...new Set([...requiredOf(schema), ...shared])];
  const names = new Set([...[schema, ...options].flatMap((each) => [...propertiesOf(each).keys()]), ...required]);
  const fieldOf = (name: string) => {
    const variants = objectsIn(options.map((option) => propertiesOf(option).get(name) ?? null));
    return propertiesOf(schema).get(name) ?? (variants.length > 0 ? either(variants) : {});
  };
  return {
    type: 'object',
    properties: Object.fromEntries([...names].map((name) => [name, fieldOf(name)])),
    required,
    additionalProperties: schema.additionalProperties ?? false,
    ...(options.length > 0 && { anyOf: options.map(({ additionalProperties: _, ...option }) => option) }),
  };
}

/** What the service will take for the arguments that are left out, so that the operator's rules can judge that too. */
export function defaultsOf(schema: JsonObject): JsonObject {
  return Object.fromEntries(
    [...propertiesOf(schema)].flatMap(([name, field]) => (field.default == null ? [] : [[name, field.default]])),
  );
}
