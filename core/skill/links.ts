import { isObject, type Json, type JsonObject } from '../base/json.ts';
import { coerce, propertiesOf, requiredOf, type Shape, typesOf } from '../base/shape.ts';
import { unknown } from '../base/yaml-file.ts';
import type { Fault } from './bodies/body.ts';
import { type ChainStep, referencesOf } from './bodies/chain.ts';
import type { Offer, Skill } from './skill.ts';

const MAX_NESTING = 4;

const object = (properties: JsonObject) => ({ type: 'object', properties });
const NOW = object({ date: {}, year: {}, month: {}, day: {} });
const OUTPUTS = {
  ask: object({ answer: { type: 'string' } }),
  http: object({ status: { type: 'number' }, body: {} }),
  command: object({ exit_code: { type: 'number' }, stdout: { type: 'string' }, stderr: { type: 'string' } }),
};

/** A skill that a chain or a sub-agent names but that does not exist, a way back to itself, or one too far down. */
export function linkFault(skill: Skill, { skills, withheld }: Offer): Fault | undefined {
  const path = [skill.manifest.steps ? 'steps' : 'agent'];
  const known = [...skills.keys(), ...withheld.keys()];
  const stranger = skill.callees.find((name) => !known.includes(name));
  if (stranger) return { path, problem: unknown('skill', stranger, known) };
  function wrongWay(trail: string[]): string[] | undefined {
    for (const name of skills.get(trail.at(-1) ?? '')?.callees ?? []) {
      if (name === skill.name || trail.length > MAX_NESTING) return [...trail, name];
      const found = trail.includes(name) ? undefined : wrongWay([...trail, name]);
      if (found) return found;
    }
    return undefined;
  }
  const way = wrongWay([skill.name]);
  const fault = way?.at(-1) === skill.name ? 'is circular' : `nests more than ${MAX_NESTING} deep`;
  return way && { path, problem: `this ${fault} (${way.join(' → ')}). Remove one link` };
}

/** Checks a chain's arguments and references against the schemas of its steps' skills, which it has to load. */
export async function chainFault({ manifest }: Skill, { skills }: Offer): Promise<Fault | undefined> {
  const outputs: JsonObject = {};
  const scope = () => object({ input: manifest.input ?? object({}), steps: object(outputs), settings: {}, now: NOW });
  for (const [index, step] of (manifest.steps ?? []).entries()) {
    const callee = skills.get(step.skill ?? '');
    const body = (await callee?.load().catch(() => undefined))?.body;
    const [fault] = stepFaults(step, body?.input, scope(), Object.keys(outputs));
    if (fault) return { ...fault, path: ['steps', index, ...fault.path] };
    const kind = step.ask ? 'ask' : callee?.manifest.http ? 'http' : callee?.manifest.command && 'command';
    outputs[step.id] = body?.output?.schema ?? (kind ? OUTPUTS[kind] : {});
  }
  const whole = object({ ...scope().properties, output: {} });
  const problem = referencesOf(manifest.reply)
    .map((reference) => follow(whole, reference))
    .find((found) => typeof found === 'string');
  return problem ? { path: ['reply'], problem } : undefined;
}

function* stepFaults(
  step: ChainStep,
  input: Shape | undefined,
  scope: JsonObject,
  earlier: string[],
): Generator<Fault> {
  const { id, args = {}, after = [] } = step;
  if (earlier.includes(id)) yield { path: ['id'], problem: 'another step has this id. Rename one' };
  for (const other of after.filter((each) => !earlier.includes(each)))
    yield { path: ['after'], problem: unknown('earlier step', other, earlier) };
  for (const key of ['args', 'ask', 'if'] as const) {
    for (const found of referencesOf(step[key]).map((reference) => follow(scope, reference))) {
      if (typeof found === 'string') yield { path: [key], problem: found };
    }
  }
  if (!input) return;
  const fields = propertiesOf(input.schema);
  for (const [name, value] of Object.entries(args)) {
    const field = fields.get(name);
    const problem = field ? mismatch(name, value, field, input, scope) : unknown('argument', name, [...fields.keys()]);
    if (problem) yield { path: ['args', name], problem };
  }
  const missing = requiredOf(input.schema).find((name) => !(name in args) && fields.get(name)?.default === undefined);
  if (missing) yield { path: ['args'], problem: `${step.skill} needs ${missing}. Add it` };
}

function mismatch(name: string, value: Json, field: JsonObject, input: Shape, scope: JsonObject): string | undefined {
  const [reference] = referencesOf(value);
  if (!reference) {
    const checked = input.check(coerce({ [name]: value }, input.schema));
    return checked.ok ? undefined : checked.problems.find((problem) => problem.field === name)?.message;
  }
  const source = value === `\${${reference.join('.')}}` ? follow(scope, reference) : {};
  // Text, numbers and truth values are converted into one another.
  const kinds = (schema: JsonObject) =>
    typesOf(schema).map((type) => (type === 'array' || type === 'object' ? type : 'value'));
  const [given, wanted] = [isObject(source) ? kinds(source) : [], kinds(field)];
  const fits =
    given.length === 0 || wanted.length === 0 || given.some((kind) => kind === 'value' || wanted.includes(kind));
  return fits
    ? undefined
    : `${reference.join('.')} is an ${given[0]}, and ${name} takes ${typesOf(field).join(' or ')}. Refer to a part of it`;
}

/** The schema at the end of a reference, or what is wrong with it. Below an open schema anything goes. */
function follow(scope: JsonObject, reference: string[]): JsonObject | string {
  let schema = scope;
  for (const [depth, key] of reference.entries()) {
    if (schema.type === 'array' && /^(\d+|length)$/.test(key))
      schema = key !== 'length' && isObject(schema.items) ? schema.items : {};
    else if (schema.properties === undefined && ['object', undefined].includes(typesOf(schema)[0])) return {};
    else {
      const fields = propertiesOf(schema);
      const field = fields.get(key);
      if (!field)
        return `${reference.join('.')}: ${unknown(depth === 1 && reference[0] === 'steps' ? 'earlier step' : 'field', key, [...fields.keys()])}`;
      schema = field;
    }
  }
  return schema;
}
