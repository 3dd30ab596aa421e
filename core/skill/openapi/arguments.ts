import { isObject, type Json, type JsonObject, objectsIn } from '../../base/json.ts';
import { isInteger, propertiesOf, requiredOf, typesOf } from '../../base/shape.ts';
import { snakeCase } from '../../base/words.ts';
import { onlyReads } from '../../policy/network.ts';
import { asArguments, brokenReference, flagOf, plainSchema, proseOf, untitled } from '../import/schema.ts';

/** The request sets these itself. */
const OWN_HEADERS = ['accept', 'authorization', 'content-length', 'content-type', 'cookie', 'host'];
/** The kinds of body that can be sent, the best first. */
const BODY_TYPES = [
  /^application\/json\b/,
  /^application\/[\w.-]+\+json\b/,
  /^(\*|application)\/\*/,
  /^application\/x-www-form-urlencoded/,
  /^text\/plain/,
];

/** One operation of a file, with the parameters of its path. */
export interface Operation {
  method: string;
  path: string;
  parameters: Json[];
  requestBody: Json | undefined;
}

/** Where an argument goes in the request. `whole` is a body, or the part of it that has no named properties. */
export interface Slot {
  argument: string;
  place: 'path' | 'query' | 'header' | 'body' | 'whole';
  name: string;
  /** OpenAPI's `style`, or `json`. */
  style?: string;
  explode?: boolean;
  /** One too long for a number is given as text. */
  isInteger?: boolean;
}

export interface Arguments {
  input: JsonObject;
  slots: Slot[];
  /** Undefined if the operation takes no body. */
  body: { type: string; isRequired: boolean } | undefined;
}

interface Found extends Omit<Slot, 'argument'> {
  schema: JsonObject;
  isRequired: boolean;
}

/** The parameters and the top-level properties of the body, as one schema. `given` are those that the registry sets. */
export function argumentsOf(operation: Operation, given: { header: string[]; query: string[] }): Arguments {
  const parameters = parametersOf(operation).filter(({ place, name }) =>
    place === 'header'
      ? ![...OWN_HEADERS, ...given.header.map((each) => each.toLowerCase())].includes(name.toLowerCase())
      : place !== 'query' || !given.query.includes(name),
  );
  const body = bodyOf(operation, parameters);
  const taken = new Set<string>();
  const found = [...parameters, ...(body?.fields ?? [])].map((each) => {
    // So that each can be typed as `name=value`.
    let argument = /^[a-z_]\w*$/i.test(each.name) ? each.name : snakeCase(each.name).replace(/^(?=\d|$)/, '_');
    while (taken.has(argument)) argument = `${each.place}_${argument}`;
    taken.add(argument);
    return { ...each, argument };
  });

  const inBody = new Map(found.flatMap(({ place, name, argument }) => (place === 'body' ? [[name, argument]] : [])));
  const renamed = (names: string[]) => names.flatMap((name) => inBody.get(name) ?? []);
  const options = (body?.options ?? []).map((option) => ({
    required: renamed(requiredOf(option)),
    properties: Object.fromEntries([...propertiesOf(option)].map(([name, field]) => [inBody.get(name) ?? name, field])),
  }));
  const needed = renamed(body?.neededWithAny ?? []);
  const input = {
    type: 'object',
    properties: Object.fromEntries(found.map(({ argument, schema }) => [argument, schema])),
    required: found.flatMap(({ argument, isRequired }) => (isRequired ? argument : [])),
    additionalProperties: false,
    ...(options.length > 0 && { anyOf: options }),
    ...(needed.length > 0 && {
      dependentRequired: Object.fromEntries([...inBody.values()].map((name) => [name, needed])),
    }),
  };
  return {
    input,
    slots: found.map(({ schema, isRequired, ...slot }) => ({ ...slot, isInteger: isInteger(schema) })),
    body,
  };
}

function parametersOf({ path, parameters }: Operation): Found[] {
  // A path's parameter comes first, so the operation's own replaces it.
  const byPlace = new Map(
    parameters.map((each) => {
      if (!isObject(each) || typeof each.name !== 'string') throw brokenReference();
      return [`${each.in} ${each.name}`, each];
    }),
  );
  const inPath = [...path.matchAll(/\{([^}]+)\}/g)].map(([, name = '']) => name);
  for (const name of inPath)
    if (!byPlace.has(`path ${name}`)) byPlace.set(`path ${name}`, { in: 'path', name, schema: { type: 'string' } });

  return [...byPlace.values()].flatMap((given): Found[] => {
    const { in: place, name, description, content } = given;
    const isRequired = place === 'path' || flagOf(given.required) === true;
    if (place !== 'path' && place !== 'query' && place !== 'header') {
      if (place !== 'cookie') throw new Error(`its parameter ${name} is not in the path, the query or a header`);
      if (isRequired) throw new Error(`it needs the ${place} parameter ${name}`);
      return [];
    }
    if (place === 'path' && !inPath.includes(`${name}`)) return [];
    const [media] = isObject(content) ? Object.values(content) : [];
    const style = isObject(media) ? 'json' : `${given.style ?? (place === 'query' ? 'form' : 'simple')}`;
    if (style === 'matrix' || style === 'label') throw new Error(`its parameter ${name} has the style ${style}`);
    const schema: JsonObject = {
      ...untitled(plainSchema(isObject(media) ? media.schema : given.schema)),
      ...(typeof description === 'string' && { description: proseOf(description) }),
    };
    // An empty list leaves no trace in a query, and a service may take that for all.
    if (isRequired && typesOf(schema).includes('array')) schema.minItems ||= 1;
    if (isRequired && typesOf(schema).includes('object')) schema.minProperties ||= 1;
    return [{ place, name: `${name}`, schema, isRequired, style, explode: flagOf(given.explode) ?? style === 'form' }];
  });
}

function bodyOf({ method, requestBody }: Operation, parameters: Found[]) {
  if (requestBody === null) throw brokenReference();
  const { content, required } = isObject(requestBody) ? requestBody : {};
  const [isRequired, types] = [flagOf(required), Object.keys(isObject(content) ? content : {})];
  if (!isObject(content) || types.length === 0 || (onlyReads(method) && !isRequired)) return undefined;
  if (onlyReads(method)) throw new Error(`it is a ${method} with a body`);
  const [key] = BODY_TYPES.flatMap((kind) => types.filter((type) => kind.test(type)));
  if (!key) throw new Error(`its body is ${types.join(' or ')}, which cannot be sent`);

  const media = content[key];
  const schema = plainSchema(isObject(media) ? media.schema : media);
  const own = { type: key.includes('*') ? 'application/json' : key, isRequired: isRequired === true };
  const flat = asArguments(schema);
  if (propertiesOf(flat).size === 0 || typesOf(schema).some((type) => type !== 'object' && type !== 'null')) {
    const isEmpty = schema.additionalProperties === false && !schema.anyOf;
    const whole = { type: key.startsWith('text/') ? 'string' : 'object', ...schema };
    const fields: Found[] = [
      {
        place: 'whole',
        name: 'body',
        schema: schema.anyOf ? schema : whole,
        isRequired: own.isRequired && !schema.properties,
      },
    ];
    return { ...own, fields: isEmpty ? [] : fields, options: [], neededWithAny: [] };
  }
  // Most files forget to mark a body as required, so its required properties are asked for unless it is marked optional.
  const isDeclared = (name: string) => Object.keys(propertiesOf(flat).get(name) ?? {}).length > 0;
  const isDemanded = (name: string) =>
    isRequired ?? (isDeclared(name) && !parameters.some((each) => each.name === name));
  const styleIn = (name: string) => {
    const { style, explode } = Object(Object(media).encoding?.[name]);
    return { ...(typeof style === 'string' && { style }), explode: flagOf(explode) ?? true };
  };
  const others: Found[] = isObject(schema.additionalProperties)
    ? [
        {
          place: 'whole',
          name: 'body',
          isRequired: false,
          schema: {
            type: 'object',
            description: 'any further properties',
            additionalProperties: schema.additionalProperties,
          },
        },
      ]
    : [];
  const fields = [...propertiesOf(flat)].map(
    ([name, field]): Found => ({
      ...styleIn(name),
      place: 'body',
      name,
      schema: field,
      isRequired: requiredOf(flat).includes(name) && isDemanded(name),
    }),
  );
  return {
    ...own,
    fields: [...fields, ...others],
    options: isRequired === false ? [] : objectsIn(flat.anyOf),
    neededWithAny: requiredOf(flat).filter((name) => !isDemanded(name)),
  };
}
