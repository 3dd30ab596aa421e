import { line, type Part } from '../base/content.ts';
import { JsonObject, mapStrings } from '../base/json.ts';
import {
  coerce,
  optionsIn,
  type Problem,
  propertiesOf,
  REQUEST_FORMAT,
  requiredOf,
  takesFiles,
  typesOf,
} from '../base/shape.ts';
import { textOf } from '../base/template.ts';
import { fit } from '../model/budget.ts';
import { hasEffects } from '../policy/rules.ts';
import { attachmentsOf } from '../request/record.ts';
import { REPLY_WITHIN_MS, Stop } from '../request/step.ts';
import { parseArguments, unfenced } from '../routing/arguments.ts';
import { fillArguments } from '../routing/fill.ts';
import type { Candidate } from '../routing/routing.ts';
import type { Skill } from '../skill/skill.ts';
import type { ConversationStep } from './deps.ts';
import { PersonMemory } from './memory/facts.ts';

const MAX_FORMS = 5;
/** With a form's other buttons, this fills two rows of five. */
const MAX_VALUE_BUTTONS = 7;

/** The words that ask for a skill, if they are not the whole message, and what else is known. */
export interface Wording {
  id: string;
  text: string;
  data: string;
}

/** Gathers valid arguments: from the call or the rule, then from the model, and the rest from the person. */
export function bind(
  parent: ConversationStep,
  pick: Candidate,
  wording: Wording = { id: 'bind', text: parent.text, data: '' },
): Promise<JsonObject> {
  return parent.run({ kind: 'bind', id: wording.id, result: JsonObject }, async (step) => {
    const { skill, body } = await step.deps.gate.open(step, pick.skill);
    const { schema, check } = body.input;
    const fields = propertiesOf(schema);

    const given = { ...pick.args, ...(pick.line && parseArguments(pick.line, schema, positionsOf(step, schema))) };
    const whole = [...fields].find(
      ([name, { format }]) => format === REQUEST_FORMAT && !(name in given) && pick.line === undefined,
    )?.[0];
    let args = withAttachments(step, schema, {
      ...mapStrings(given, unfenced),
      ...(whole && { [whole]: wording.text }),
    });
    // A follow-up brings all that is known, so the model would only invent the rest.
    const isSpelt = pick.line !== undefined || (parent.path === '' && step.request.basis?.pick !== undefined);
    const complete = isSpelt || ((pick.args ?? whole) !== undefined && check(coerce(args, schema)).ok);
    if (!complete && fields.size > 0) {
      const filled = await fill(step, skill, { ...wording, id: 'model' });
      const found = wording.data ? filled : unguessed(wording.text, skill, filled);
      // A pattern can only cut a message's body out of a sentence. The model makes a sentence of it.
      const kept = Object.entries(args).filter(([name]) => !(name in found && name !== whole && name === 'body'));
      args = { ...found, ...Object.fromEntries(kept) };
    }

    let doubts = pick.doubts ?? [];
    for (let round = 1; round <= MAX_FORMS; round++) {
      args = JsonObject.parse(coerce(args, schema));
      const stranger = Object.keys(args).find((name) => !fields.has(name));
      if (stranger !== undefined) {
        const known = fields.size > 0 ? `It takes ${[...fields.keys()].join(', ')}.` : 'It takes none.';
        throw new Stop('refused', `${skill.name} has no argument ${stranger || 'for those words'}. ${known}`);
      }
      const checked = check(args);
      step.remark(`validation: ${checked.ok ? 'passed' : checked.problems.map(({ message }) => message).join('; ')}`);
      if (checked.ok && doubts.length === 0) return args;

      const problems = checked.ok ? [] : checked.problems;
      const named = [...doubts, ...problems.map((problem) => problem.field).filter((field) => fields.has(field))];
      const options = named.length > 0 ? [...new Set(named)] : [...fields.keys()];
      const values = options.length === 1 ? optionsIn(fields.get(options[0] ?? '') ?? {}) : [];
      const { last } = await step.ask({
        kind: 'form',
        topic: `${round}`,
        options,
        body: formBody({ skill, schema, options, args }, problems),
        form: { skill: skill.name, args, choices: values.length <= MAX_VALUE_BUTTONS ? values : [] },
        expiresMs: REPLY_WITHIN_MS,
      });
      const reply = last.args ?? (await readReply(step, `reply${round}`, { skill, schema, options, args }, last.value));
      if (reply) doubts = [];
      args = withAttachments(step, schema, reply ?? args);
    }
    throw new Stop('failed', `I could not get valid arguments for ${skill.name}.`);
  });
}

/** The arguments as they were given, with nothing asked or converted. An attachment still fills its own. */
export async function bindStrictly(step: ConversationStep, { skill, args }: { skill: string; args: JsonObject }) {
  if (attachmentsOf(step.request).length === 0) return args;
  return withAttachments(step, (await step.deps.gate.open(step, skill)).body.input.schema, args);
}

/** An attachment fills its argument, so the words that follow the name go to the others. */
function positionsOf(step: ConversationStep, schema: JsonObject): string[] {
  const attached = withAttachments(step, schema, {});
  const rest = requiredOf(schema).filter((name) => !Object.hasOwn(attached, name));
  // With none required, words can only be meant for the first.
  const otherwise = [...requiredOf(schema), ...propertiesOf(schema).keys()].slice(0, 1);
  return rest.length > 0 ? rest : otherwise;
}

/** Fills the first argument that takes files, if it is not given. Among several attachments, none is guessed. */
function withAttachments({ request }: ConversationStep, schema: JsonObject, args: JsonObject): JsonObject {
  const names = [...new Set(attachmentsOf(request).map(({ name }) => name))];
  const [name, field] = [...propertiesOf(schema)].find(([, each]) => takesFiles(each)) ?? [];
  if (!name || !field || names.length === 0 || Object.hasOwn(args, name)) return args;
  if (typesOf(field).includes('array')) return { ...args, [name]: names };
  return names.length === 1 ? { ...args, [name]: names.join() } : args;
}

/** "Restart it" names no target, so one that the model comes up with is a guess. */
function unguessed(text: string, skill: Skill, args: JsonObject): JsonObject {
  if (!hasEffects(skill.effect) || !/^(?:\S+ ){1,3}(?:it|that|this|them)\W*$/i.test(text)) return args;
  const said = Object.entries(args).filter(([, value]) => text.toLowerCase().includes(textOf(value).toLowerCase()));
  return Object.fromEntries(said);
}

function fill(parent: ConversationStep, skill: Skill, { id, text, data }: Wording): Promise<JsonObject> {
  return parent.run({ kind: 'model', id, result: JsonObject }, async (step) => {
    const { deps, origin } = step;
    if (!deps.config.model) return {};
    const memory = await new PersonMemory(deps, origin).recall(text, skill.name);
    const attached = attachmentsOf(step.request).map(({ name }) => `attached: ${name}`);
    const known = fit([...memory, ...attached, data].join('\n').trim(), deps.config.registry.model.context / 2);
    return fillArguments(deps.config.model, await skill.fillable(), text, step.urgency(data ? 'subtask' : 'reply'), {
      data: known,
    });
  });
}

interface Form {
  skill: Skill;
  schema: JsonObject;
  /** The fields that are asked for. */
  options: string[];
  args: JsonObject;
}

/** `key=value` pairs; else the one value asked for; else what the model finds in it; else the first value that lacks. */
async function readReply(
  step: ConversationStep,
  id: string,
  form: Form,
  text: string,
): Promise<JsonObject | undefined> {
  const { skill, schema, options, args } = form;
  const [, key = ''] = /^\s*(\w+)=/.exec(text) ?? [];
  if (propertiesOf(schema).has(key)) return { ...args, ...mapStrings(parseArguments(text, schema, []), unfenced) };
  const found =
    text && options.length > 1 ? await fill(step, skill, { id, text: `${step.text}\n${text}`, data: '' }) : {};
  const asked = Object.entries(found).filter(([name]) => options.includes(name));
  if (asked.length > 0) return { ...args, ...Object.fromEntries(asked) };
  const field = options.length === 1 ? options[0] : options.find((name) => !Object.hasOwn(args, name));
  return field && text ? { ...args, [field]: unfenced(text) } : undefined;
}

function formBody({ skill, schema, options, args }: Form, problems: Problem[]): Part[] {
  const fields = propertiesOf(schema);
  const describe = (name: string) => {
    const { description, enum: values } = fields.get(name) ?? {};
    const hints = [
      description,
      Array.isArray(values) && `one of ${values.join(', ')}`,
      takesFiles(fields.get(name) ?? {}) && 'attach a file, or name one',
    ].filter(Boolean);
    return line`• ${{ strong: name }}${hints.length > 0 ? `: ${hints.join('; ')}` : ''}`;
  };
  const wrong = problems.filter(({ field }) => !fields.has(field) || Object.hasOwn(args, field));
  const pairs = options.map((name) => `${name}=…`).join(' ');
  return [
    ...wrong.map((problem) => `That will not do. ${problem.message}`),
    line`${{ strong: skill.name }} needs:`,
    ...options.map(describe),
    options.length > 1 ? `Reply with ${pairs}` : 'Reply with the value.',
  ];
}
