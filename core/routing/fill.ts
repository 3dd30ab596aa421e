import { isObject, type Json, type JsonObject } from '../base/json.ts';
import { coerce, propertiesOf, type Shape, typesOf } from '../base/shape.ts';
import { DATA_RULE, tokensIn } from '../model/budget.ts';
import { askModel, type Model, type Review, shotsOf, type Turn, type Urgency } from '../model/model.ts';
import { strictSchema, withoutNulls } from '../model/strict-schema.ts';
import type { Fillable } from '../skill/skill.ts';

const MAX_EXAMPLES = 3;

export interface Background {
  /** Arguments to which the text asks for a change. */
  current?: JsonObject;
  /** What is known beside the text, quoted as data: the thread, earlier results, and memory. */
  data?: string;
}

/** The valid arguments that the model finds in the text. It sees this one skill, and may correct itself once. */
export async function fillArguments(
  model: Model,
  skill: Fillable,
  text: string,
  urgency: Urgency,
  { current, data }: Background = {},
): Promise<JsonObject> {
  const { schema } = skill.input;
  const fields = [...propertiesOf(schema)];
  const system = [
    "Fill in a skill's arguments from the user's message.",
    'Copy values exactly. Use null for an argument that the message does not give. Never invent one.',
    `The arguments of "${skill.name}" (${skill.description}):`,
    ...fields.map(
      ([name, field]) => `- ${name} (${describeType(field)})${field.description ? `: ${field.description}` : ''}`,
    ),
    skill.instructions,
    data ? DATA_RULE : '',
  ];
  const shots = shotsOf(
    skill.examples
      .filter((example) => example.args)
      .slice(0, MAX_EXAMPLES)
      .map(({ text, args }) => [text, Object.fromEntries(fields.map(([name]) => [name, args?.[name] ?? null]))]),
  );
  const request = current
    ? `The arguments so far: ${JSON.stringify(current)}\nKeep them all, but make this change: ${text}`
    : text;
  const content = data
    ? `${data}\n${request}\nWhere the request describes a value, take that value from the data.`
    : request;
  const turns: Turn[] = [{ role: 'system', content: system.join('\n').trim() }, ...shots, { role: 'user', content }];
  // An argument may repeat the whole message.
  const prompt = {
    name: 'arguments',
    turns,
    schema: strictSchema(schema),
    maxTokens: 400 + tokensIn(request) * 2,
    ...urgency,
  };
  return (await askModel(model, prompt, (answer) => review(answer, skill.input))) ?? {};
}

function describeType(field: JsonObject): string {
  if (Array.isArray(field.enum)) return `one of: ${field.enum.join(', ')}`;
  return typesOf(field).join(' or ') || 'any';
}

/** A missing argument is no fault of the model: the person will be asked. */
function review(answer: Json, { schema, check }: Shape): Review<JsonObject> {
  const args = coerce(withoutNulls(answer), schema);
  if (!isObject(args)) return { ok: false, complaint: 'That is not a JSON object.' };
  const fields = propertiesOf(schema);
  const checked = check(args);
  const invalid = checked.ok ? [] : checked.problems.filter(({ field }) => Object.hasOwn(args, field));
  const strangers = Object.keys(args).filter((name) => !fields.has(name));
  const problems = [...invalid, ...strangers.map((field) => ({ field, message: `${field}: no such argument` }))];
  if (problems.length === 0) return { ok: true, value: args };
  const valid = Object.entries(args).filter(([name]) => !problems.some(({ field }) => field === name));
  const complaint = `Not valid: ${problems.map((problem) => problem.message).join('; ')}. Correct it, or use null.`;
  return { ok: false, complaint, salvage: Object.fromEntries(valid) };
}
