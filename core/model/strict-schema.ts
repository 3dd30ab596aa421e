import { abridge } from '../base/content.ts';
import { isObject, type Json, type JsonObject, objectsIn } from '../base/json.ts';
import { propertiesOf, requiredOf, typesOf } from '../base/shape.ts';

/** Of the schema of one nested object, in characters. */
const MAX_SIZE = 1500;
const MAX_HINT_LENGTH = 200;

/**
 * The model's copy of a schema, in the subset that every server's constrained decoding takes: all keys required,
 * none extra, and no patterns, formats or bounds. Any argument can be null, so that the model need not invent one,
 * unless the required ones are `demanded`.
 */
export function strictSchema(schema: JsonObject, required?: 'demanded'): JsonObject {
  return strictObject(schema, required ? requiredOf(schema) : []);
}

/** Flat, and with each option once. */
function anyOf(options: JsonObject[]): JsonObject {
  const flat = options.flatMap((option) => option.anyOf ?? option);
  return { anyOf: [...new Map(flat.map((option) => [JSON.stringify(option), option])).values()] };
}

function strictObject(schema: JsonObject, mandatory: string[]): JsonObject {
  const entries = [...propertiesOf(schema)].map(([name, inner]): [string, Json] => [
    name,
    mandatory.includes(name) ? strict(inner) : anyOf([strict(inner), { type: 'null' }]),
  ]);
  const required = entries.map(([name]) => name);
  return { type: 'object', properties: Object.fromEntries(entries), required, additionalProperties: false };
}

function strict(schema: JsonObject): JsonObject {
  const { type, items } = schema;
  const options =
    schema.anyOf ?? schema.oneOf ?? (Array.isArray(type) ? type.map((each) => ({ ...schema, type: each })) : null);
  if (Array.isArray(options)) return anyOf(options.map((option) => strict(isObject(option) ? option : {})));
  if (type === 'null') return { type };
  const isSmall =
    JSON.stringify(schema, (key, value) => (key === 'description' ? undefined : value)).length <= MAX_SIZE;
  if (propertiesOf(schema).size > 0 && isSmall) return strictObject(schema, requiredOf(schema));
  if (type === 'array') return { type, items: strict(isObject(items) ? items : {}) };
  const values = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  // An object with free keys cannot be said in this subset, and a large one would fill the prompt.
  // It comes as JSON text, which binding converts.
  return {
    type: !type || type === 'object' ? 'string' : type,
    ...(Array.isArray(values) && { enum: values.filter((value) => value !== null) }),
  };
}

/** A strict schema in as few tokens as will do: `{"env": "prod"|"staging", "count": integer|null}`. */
export function sketchOf(schema: Json | undefined): string {
  if (!isObject(schema)) return 'string';
  const { anyOf, enum: values, type, items } = schema;
  if (Array.isArray(anyOf)) return anyOf.map(sketchOf).join('|');
  if (Array.isArray(values)) return values.map((value) => JSON.stringify(value)).join('|');
  if (type === 'array') return `[${sketchOf(items)}, …]`;
  if (type !== 'object') return `${type}`;
  return `{${[...propertiesOf(schema)].map(([name, inner]) => `${JSON.stringify(name)}: ${sketchOf(inner)}`).join(', ')}}`;
}

/** For a person: how to write a value that has objects in it. Undefined for any other. */
export function jsonHintFor(field: JsonObject): string | undefined {
  const sketch = sketchOf(strict(field));
  if (sketch.includes('{')) return `as JSON: ${abridge(sketch, MAX_HINT_LENGTH)}`;
  return [field, ...objectsIn([field.items ?? null])].flatMap(typesOf).includes('object') ? 'as JSON' : undefined;
}

/** Undoes the nulls that `strictSchema` allowed. An empty text counts as one, except under the `demanded` keys. */
export function withoutNulls(value: Json, demanded: string[] = []): Json {
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item));
  if (!isObject(value)) return value;
  const present = Object.entries(value).filter(
    ([key, item]) => item !== null && (item !== '' || demanded.includes(key)),
  );
  return Object.fromEntries(present.map(([key, item]) => [key, withoutNulls(item)]));
}
