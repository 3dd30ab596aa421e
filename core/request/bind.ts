import { line, type Part } from '../content.ts';
import { JsonObject, mapStrings } from '../json.ts';
import { hasEffects } from '../policy/rules.ts';
import { parseArguments, unfenced } from '../routing/arguments.ts';
import { fillArguments } from '../routing/fill.ts';
import type { Candidate } from '../routing/routing.ts';
import { coerce, optionsIn, type Problem, propertiesOf, requiredOf, takesFiles, typesOf } from '../skill/shape.ts';
import type { Skill } from '../skill/skill.ts';
import { textOf } from '../skill/template.ts';
import { admitTo, load } from './authorize.ts';
import { ask } from './question.ts';
import { attachmentsOf } from './record.ts';
import { REPLY_WITHIN_MS } from './route.ts';
import { type Step, Stop } from './step.ts';

const MAX_FORMS = 5;
/** With a form's other buttons, this fills two rows on Discord. */
const MAX_VALUE_BUTTONS = 7;

/** Gathers valid arguments: from the call or the rule, then from the model, and what still lacks from the person. */
export function bind(top: Step, pick: Candidate): Promise<JsonObject> {
  return top.run('bind', JsonObject, async (step) => {
    const skill = await admitTo(step, pick.skill);
    const { schema, check } = (await load(step, skill.load())).body.input;
    const fields = propertiesOf(schema);

    const given =
      pick.line === undefined ? (pick.args ?? {}) : parseArguments(pick.line, schema, positionsOf(step, schema));
    let args = withAttachments(step, schema, mapStrings(given, unfenced));
    const complete = pick.line !== undefined || (pick.args !== undefined && check(coerce(args, schema)).ok);
    if (!complete && fields.size > 0)
      args = { ...unguessed(step, skill, await fill(step, 'model', skill, step.text)), ...args };

    let doubts = pick.doubts ?? [];
    for (let round = 1; round <= MAX_FORMS; round++) {
      args = JsonObject.parse(coerce(args, schema));
      const stranger = Object.keys(args).find((name) => !fields.has(name));
      if (stranger !== undefined) {
        const known = fields.size > 0 ? `It takes ${[...fields.keys()].join(', ')}.` : 'It takes none.';
        throw new Stop('refused', `${skill.name} has no argument ${stranger || 'for those words'}. ${known}`);
      }
      const checked = check(args);
      if (checked.ok && doubts.length === 0) return args;

      const problems = checked.ok ? [] : checked.problems;
      const named = [...doubts, ...problems.map((problem) => problem.field).filter((field) => fields.has(field))];
      const options = named.length > 0 ? [...new Set(named)] : [...fields.keys()];
      const values = options.length === 1 ? optionsIn(fields.get(options[0] ?? '') ?? {}) : [];
      const { last } = await ask(step, {
        kind: 'form',
        topic: `${round}`,
        options,
        body: formBody({ skill, schema, options, args }, problems),
        form: { skill: skill.name, args, choices: values.length <= MAX_VALUE_BUTTONS ? values : [] },
        private: step.lease.request.private,
        expiresMs: REPLY_WITHIN_MS,
      });
      const reply = last.args ?? (await readReply(step, `reply${round}`, { skill, schema, options, args }, last.value));
      if (reply) doubts = [];
      args = withAttachments(step, schema, reply ?? args);
    }
    throw new Stop('failed', `I could not get valid arguments for ${skill.name}.`);
  });
}

/** An attachment fills its argument, so the words that follow the name go to the others. */
function positionsOf(step: Step, schema: JsonObject): string[] {
  const attached = withAttachments(step, schema, {});
  const rest = requiredOf(schema).filter((name) => !Object.hasOwn(attached, name));
  return rest.length > 0 ? rest : requiredOf(schema);
}

/** Fills the first argument that takes files, if it is not given. Among several attachments, none is guessed. */
function withAttachments({ lease: { request } }: Step, schema: JsonObject, args: JsonObject): JsonObject {
  const names = [...new Set(attachmentsOf(request).map(({ name }) => name))];
  const [name, field] = [...propertiesOf(schema)].find(([, each]) => takesFiles(each)) ?? [];
  if (!name || !field || names.length === 0 || Object.hasOwn(args, name)) return args;
  if (typesOf(field).includes('array')) return { ...args, [name]: names };
  return names.length === 1 ? { ...args, [name]: names.join() } : args;
}

/** "Restart it" names no target, so one that the model comes up with is a guess. */
function unguessed({ text }: Step, skill: Skill, args: JsonObject): JsonObject {
  if (!hasEffects(skill.effect) || !/^(?:\S+ ){1,3}(?:it|that|this|them)\W*$/i.test(text)) return args;
  const said = Object.entries(args).filter(([, value]) => text.toLowerCase().includes(textOf(value).toLowerCase()));
  return Object.fromEntries(said);
}

function fill(step: Step, id: string, skill: Skill, text: string): Promise<JsonObject> {
  const { model } = step.runtime;
  const urgency = { priority: 'reply', signal: step.lease.cancelled } as const;
  return step.run(id, JsonObject, async () =>
    model ? fillArguments(model, await skill.fillable(), text, urgency) : {},
  );
}

interface Form {
  skill: Skill;
  schema: JsonObject;
  /** The fields that are asked for. */
  options: string[];
  args: JsonObject;
}

/** `key=value` pairs; else the one value asked for; else what the model finds in it; else the first value that lacks. */
async function readReply(step: Step, id: string, form: Form, text: string): Promise<JsonObject | undefined> {
  const { skill, schema, options, args } = form;
  const [, key = ''] = /^\s*(\w+)=/.exec(text) ?? [];
  if (propertiesOf(schema).has(key)) return { ...args, ...mapStrings(parseArguments(text, schema, []), unfenced) };
  const found = text && options.length > 1 ? await fill(step, id, skill, `${step.text}\n${text}`) : {};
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
