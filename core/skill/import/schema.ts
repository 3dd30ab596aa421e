import { isObject, type Json, type JsonObject, listOf, objectsIn } from '../../base/json.ts';
import { FILE_FORMAT, propertiesOf, REQUEST_FORMAT, requiredOf } from '../../base/shape.ts';

/** Below this many objects, only the type of a value is checked. The service checks the rest. */
const MAX_DEPTH = 4;
/** Schemas that refer to each other grow with each level, so one with more parts than this gets fewer levels. */
const MAX_PARTS = 2500;

const MAX_PAIRS = 100;

class TooLarge extends Error {}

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

const typesIn = ({ type = [] }: JsonObject) => [type].flat().map(String);

export const brokenReference = () => new Error('it has a reference that cannot be followed');

/**
 * Another program's schema, of any dialect and with its references resolved, as the plain JSON Schema that the reading,
 * forms and the model understand. What cannot be said there is left for the service to check. `gaps` is for a
 * schema that the operator cannot mend, in which a part is null or a reference leads nowhere.
 */
export function plainSchema(given: Json | undefined, gaps?: 'take anything', levels = MAX_DEPTH): JsonObject {
  try {
    return writable(convert(given, [], levels, { gaps, left: levels > 1 ? MAX_PARTS : 20 * MAX_PARTS }));
  } catch (error) {
    if (error instanceof TooLarge && levels > 1) return plainSchema(given, gaps, levels - 1);
    throw error;
  }
}

function convert(
  given: Json | undefined,
  above: Json[],
  levels: number,
  walk: { gaps: 'take anything' | undefined; left: number },
): JsonObject {
  if (!walk.gaps && (given === null || (isObject(given) && typeof given.$ref === 'string'))) throw brokenReference();
  if (--walk.left < 0) throw new TooLarge('its schema is too large');
  if (!isObject(given)) return {};
  if (above.includes(given)) return pick(given, 0);
  const part = (schema: Json | undefined, down = 0) => convert(schema, [...above, given], levels - down, walk);
  const inner = (schema: Json | undefined, down = 0) => writable(part(schema, down));
  const own = pick(given, levels);

  if (levels > 0) {
    if (isObject(given.properties))
      own.properties = Object.fromEntries(
        Object.entries(given.properties).map(([name, field]) => [name, untitled(inner(field, 1))]),
      );
    const others = isObject(given.additionalProperties)
      ? inner(given.additionalProperties, 1)
      : flagOf(given.additionalProperties);
    if (others !== undefined && !given.patternProperties) own.additionalProperties = others;
  }
  if (given.items !== undefined && !Array.isArray(given.items) && !given.prefixItems) own.items = inner(given.items);

  const options = listOf(given.anyOf ?? given.oneOf).map((option) => inner(option));
  const parts = [
    own,
    ...listOf(given.allOf).map((each) => part(each)),
    ...(options.length > 0 ? [either(options)] : []),
  ];
  const whole = parts.reduce(both);
  return flagOf(given.nullable) ? either([whole, { type: 'null' }]) : whole;
}

/** Generators put the name of a class there, where the argument's own name says more. */
export const untitled = ({ title: _, ...schema }: JsonObject): JsonObject => schema;

/** Without the properties that only the service sets. */
function writable(schema: JsonObject): JsonObject {
  const fields = propertiesOf(schema);
  const isOpen = (name: string) => !fields.get(name)?.readOnly;
  if ([...fields.keys()].every(isOpen)) return schema;
  return {
    ...schema,
    properties: Object.fromEntries([...fields].filter(([name]) => isOpen(name))),
    required: requiredOf(schema).filter(isOpen),
  };
}

/** The keywords that hold no schema. */
function pick(given: JsonObject, levels: number): JsonObject {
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
    ['required', required.length > 0 && levels > 0 ? [...new Set(required)] : undefined],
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
  const pairs = objectsIn(a.anyOf).flatMap((one) => objectsIn(b.anyOf).map((other) => [one, other] as const));
  if (pairs.length > MAX_PAIRS) throw new TooLarge('its schema has too many alternatives');
  // Each part of a whole names only its own properties.
  const { additionalProperties, ...rest } = { ...b, ...a };
  return {
    ...rest,
    ...(additionalProperties !== undefined && (first.size === 0 || second.size === 0) && { additionalProperties }),
    ...(names.length > 0 && {
      properties: Object.fromEntries(names.map((name) => [name, both(first.get(name) ?? {}, second.get(name) ?? {})])),
    }),
    ...(required.length > 0 && { required }),
    ...(pairs.length > 0 && { anyOf: pairs.map(([one, other]) => both(one, other)) }),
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

/** What the service will take for the arguments that are left out or null, so that the operator's rules can judge that too. */
export function defaultsFor(schema: JsonObject, args: JsonObject): JsonObject {
  const open = [...propertiesOf(schema)].filter(([name, field]) => args[name] == null && field.default != null);
  return Object.fromEntries(open.map(([name, field]) => [name, field.default ?? null]));
}
