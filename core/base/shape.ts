import { Ajv2020, type ErrorObject, type Options, type ValidateFunction } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { z } from 'zod';
import { isObject, type Json, JsonObject, parseJson, toJson } from './json.ts';
import { TOO_SLOW, withinTimeLimit } from './time-limit.ts';

const MAX_DEPTH = 32;
const MAX_TYPED_LENGTH = 100_000;

/** Marks an argument that names a file. */
export const FILE_FORMAT = 'file';

/** Marks an argument that takes the person's words as they are. */
export const REQUEST_FORMAT = 'request';

/** Other words for listed values, as `{ live: prod }`. */
const ALIASES = { keyword: 'aliases', schemaType: 'object' } as const;

export interface Problem {
  /** The top-level field, or an empty string for the value as a whole. */
  field: string;
  message: string;
}

export type Checked = { ok: true; value: unknown } | { ok: false; problems: Problem[] };

/** A skill's input or output, whether it was written in zod or in JSON Schema. */
export interface Shape {
  schema: JsonObject;
  check(value: unknown): Checked;
}

/** An author's `pattern` may backtrack without end on user input. */
export function bounded({ schema, check }: Shape): Shape {
  if (!JSON.stringify(schema).includes('"pattern')) return { schema, check };
  const tooSlow: Checked = { ok: false, problems: [problem([], 'a pattern of the skill takes too long over it')] };
  return {
    schema,
    check(value) {
      // A longer value came from another step, and a sound pattern may need more than the limit for it.
      const checked =
        JSON.stringify(value).length > MAX_TYPED_LENGTH ? check(value) : withinTimeLimit(() => check(value));
      return checked === TOO_SLOW ? tooSlow : checked;
    },
  };
}

export function zodShape(type: z.ZodType): Shape {
  return {
    schema: JsonObject.parse(toJson(z.toJSONSchema(type, { io: 'input', unrepresentable: 'any' }))),
    check(value) {
      const parsed = type.safeParse(value, { error: plainly });
      if (parsed.success) return { ok: true, value: parsed.data };
      return { ok: false, problems: parsed.error.issues.map((issue) => problem(issue.path, issue.message)) };
    },
  };
}

const plainly: z.core.$ZodErrorMap = (issue) =>
  issue.input === undefined
    ? 'is missing'
    : issue.code === 'invalid_value'
      ? `must be one of ${issue.values.join(', ')}`
      : undefined;

const OPTIONS = { input: {}, output: { removeAdditional: true }, foreign: { strict: false, useDefaults: false } };
type Side = keyof typeof OPTIONS;
/** Each is made when it is first needed, which most commands never do. */
const validators: Partial<Record<Side, Ajv2020>> = {};

/** A reload meets the same schemas again, and Ajv would compile and keep each anew. */
const compiled = new Map<string, ValidateFunction>();

function validatorFor(side: Side): Ajv2020 {
  const options: Options = {
    allErrors: true,
    useDefaults: true,
    ...OPTIONS[side],
    addUsedSchema: false,
    logger: false,
  };
  validators[side] ??= formats
    .default(new Ajv2020(options))
    .addFormat(FILE_FORMAT, true)
    .addFormat(REQUEST_FORMAT, true)
    .addKeyword(ALIASES);
  return validators[side];
}

/**
 * Throws if the schema itself is wrong. Undeclared fields are rejected in an input and dropped from an output.
 * A foreign input was written for another program. It is taken as it is, and its defaults are left to that program.
 */
export function jsonShape({ $schema: _, ...schema }: JsonObject, side: Side): Shape {
  const key = side + JSON.stringify(schema);
  const validate = compiled.get(key) ?? validatorFor(side).compile(side === 'foreign' ? schema : closed(schema));
  compiled.set(key, validate);
  return {
    schema,
    check(given) {
      const value = side === 'foreign' ? withRequiredDefaults(toJson(given), schema) : toJson(given);
      return validate(side === 'foreign' ? withLongIntegers(value, schema) : value)
        ? { ok: true, value }
        : { ok: false, problems: likeliest(validate.errors ?? []).map(ajvProblem) };
    },
  };
}

function withRequiredDefaults(value: Json, schema: JsonObject): Json {
  const defaults = requiredOf(schema).map((name) => [name, propertiesOf(schema).get(name)?.default]);
  return isObject(value)
    ? { ...Object.fromEntries(defaults.filter(([, given]) => given !== undefined)), ...value }
    : value;
}

export const isInteger = (schema: JsonObject) =>
  typesOf(schema)
    .filter((type) => type !== 'null')
    .join() === 'integer';

/** A 64-bit id does not fit a number, so it stays text, and is only checked as one. */
function withLongIntegers(value: Json, schema: JsonObject): Json {
  const isLong = (name: string, item: Json) =>
    typeof item === 'string' && /^-?[1-9]\d{15,19}$/.test(item) && isInteger(propertiesOf(schema).get(name) ?? {});
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([name, item]) => [name, isLong(name, item) ? Number(item) : item]))
    : value;
}

/** Whether a value passes a schema as it is written. Throws if the schema itself is wrong. */
export function passes(schema: JsonObject, value: Json): boolean {
  const key = `test${JSON.stringify(schema)}`;
  const validate = compiled.get(key) ?? validatorFor('input').compile(schema);
  compiled.set(key, validate);
  return validate(toJson(value));
}

function closed(schema: JsonObject): JsonObject {
  const { properties, items } = schema;
  const close = (inner: Json) => (isObject(inner) ? closed(inner) : inner);
  return {
    ...(isObject(properties) && { additionalProperties: false }),
    ...schema,
    ...(isObject(properties) && {
      properties: Object.fromEntries(Object.entries(properties).map(([key, inner]) => [key, close(inner)])),
    }),
    ...(items !== undefined && { items: close(items) }),
  };
}

/** Of the alternatives that a value fails, only the one that it comes closest to is worth telling. */
function likeliest(errors: ErrorObject[]): ErrorObject[] {
  const union = errors.find(({ keyword }) => keyword === 'anyOf');
  if (!union) return errors;
  const branchOf = ({ schemaPath, instancePath }: ErrorObject) =>
    schemaPath.startsWith(`${union.schemaPath}/`) && instancePath.startsWith(union.instancePath)
      ? Number.parseInt(schemaPath.slice(union.schemaPath.length + 1), 10)
      : undefined;
  // A wrong type, or a wrong constant, says that another alternative was meant.
  const costOf = (branch: number | undefined) =>
    errors.reduce(
      (sum, error) => sum + (branchOf(error) === branch ? ({ type: 100, enum: 10, const: 10 }[error.keyword] ?? 1) : 0),
      0,
    );
  const [best] = errors.flatMap((error) => branchOf(error) ?? []).sort((a, b) => costOf(a) - costOf(b));
  return likeliest(errors.filter((error) => error !== union && [undefined, best].includes(branchOf(error))));
}

function ajvProblem({ instancePath, params, message = 'is not valid' }: ErrorObject): Problem {
  const path = instancePath.split('/').slice(1);
  if (params.missingProperty) return problem([...path, params.missingProperty], 'is missing');
  if (params.additionalProperty) return problem([...path, params.additionalProperty], 'is not expected');
  return problem(
    path,
    params.allowedValues ? `must be one of ${params.allowedValues.map(String).join(', ')}` : message,
  );
}

function problem(path: PropertyKey[], message: string): Problem {
  const names = path.map(String).filter((key) => !/^\d+$/.test(key));
  return { field: String(path[0] ?? ''), message: names.length > 0 ? `${names.join('.')}: ${message}` : message };
}

export function propertiesOf({ properties }: JsonObject): Map<string, JsonObject> {
  const entries = isObject(properties) ? Object.entries(properties) : [];
  return new Map(entries.map(([name, schema]) => [name, isObject(schema) ? schema : {}]));
}

export function requiredOf({ required }: JsonObject): string[] {
  return Array.isArray(required) ? required.map(String) : [];
}

export function typesOf(schema: JsonObject): string[] {
  const options = [schema.anyOf ?? [], schema.oneOf ?? []].flat();
  const own = [schema.type ?? []].flat().map(String);
  return [...own, ...options.flatMap((option) => (isObject(option) ? typesOf(option) : []))];
}

/** The values that a field can take, as text. Empty if they cannot be listed. */
export function optionsIn(schema: JsonObject): string[] {
  if (Array.isArray(schema.enum))
    return [...new Set(schema.enum.flatMap((value) => (value === null ? [] : `${value}`)))];
  return typesOf(schema).join() === 'boolean' ? ['true', 'false'] : [];
}

export const aliasesOf = ({ aliases }: JsonObject) => (isObject(aliases) ? Object.entries(aliases) : []);

/** Whether the field names a file, or a list of files. */
export const takesFiles = ({ format, items }: JsonObject) =>
  format === FILE_FORMAT || (isObject(items) && items.format === FILE_FORMAT);

/** The name of the argument that takes the whole message, if there is one. */
export const requestArgumentOf = (schema: JsonObject) =>
  [...propertiesOf(schema)].find(([, { format }]) => format === REQUEST_FORMAT)?.[0];

export function fileArguments(schema: JsonObject, args: JsonObject): string[] {
  return [...propertiesOf(schema)].flatMap(([name, field]) =>
    takesFiles(field) ? [args[name] ?? []].flat().map(String) : [],
  );
}

/** People and small models write "5" for 5 and "a, b" for a list. Text is converted only where text is not wanted. */
export function coerce(value: Json, schema: JsonObject): Json {
  const types = typesOf(schema);
  if (Array.isArray(value)) return value.map((item) => coerce(item, isObject(schema.items) ? schema.items : {}));
  if (isObject(value)) {
    const properties = propertiesOf(schema);
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, coerce(item, properties.get(key) ?? {})]),
    );
  }
  if (typeof value !== 'string') return value;
  // Where leaving a value out says the same, the word stays a word.
  if (value === 'null' && types.includes('null') && schema.default !== null) return null;
  if (Array.isArray(schema.enum)) {
    const same = (option: Json) => String(option).toLowerCase() === value.toLowerCase();
    return schema.enum.includes(value)
      ? value
      : (schema.enum.find(same) ?? aliasesOf(schema).find(([word]) => same(word))?.[1] ?? value);
  }
  if (types.length === 0 || types.includes('string')) return value;
  if (types.includes('boolean') && /^(true|false|yes|no)$/i.test(value)) return /^[ty]/i.test(value);
  const json = types.includes('array') && value.trim().startsWith('{') ? `[${value}]` : value;
  const parsed = nestsTooDeep(json) ? undefined : parseJson(json);
  if (types.includes('array')) {
    return coerce(
      Array.isArray(parsed)
        ? parsed
        : value
            .split(/[,;]/)
            .map((item) => item.trim())
            .filter(Boolean),
      schema,
    );
  }
  return parsed === undefined || typeof parsed === 'string' ? value : coerce(parsed, schema);
}

function nestsTooDeep(json: string): boolean {
  let depth = 0;
  return [...json.replace(/"(?:[^"\\]|\\.)*"|[^[\]{}]/gs, '')].some((bracket) => {
    depth += '[{'.includes(bracket) ? 1 : -1;
    return depth > MAX_DEPTH;
  });
}
