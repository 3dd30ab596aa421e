import type { z } from 'zod';
import { abridge, line, type Part } from '../base/content.ts';
import { digest, JsonObject, mapStrings } from '../base/json.ts';
import { coerce, optionsIn, type Problem, propertiesOf, type Shape, takesFiles } from '../base/shape.ts';
import { jsonHintFor } from '../model/strict-schema.ts';
import { REPLY_WITHIN_MS, Stop } from '../request/step.ts';
import { parseArguments, unfenced } from '../routing/arguments.ts';
import type { Reader } from '../routing/reading/reader.ts';
import { Candidate } from '../routing/routing.ts';
import { captionOf, headingOf, titleOf } from '../skill/heading.ts';
import type { Skill } from '../skill/skill.ts';
import { contextOf } from './context.ts';
import type { ConversationStep } from './deps.ts';
import { borrowFiles, withAttachments } from './files.ts';

const MAX_FORMS = 5;
/** With a form's other buttons, this fills two rows of five. */
const MAX_VALUE_BUTTONS = 7;

type Doubts = Pick<Candidate, 'doubts' | 'reasons'>;

interface Form {
  skill: Skill;
  schema: JsonObject;
  /** The fields that are asked for. */
  options: string[];
  args: JsonObject;
}

/** Asks the person for what is missing, wrong or in doubt, until the arguments are valid. */
export async function completed(
  step: ConversationStep,
  { skill, input: { schema, check } }: { skill: Skill; input: Shape },
  given: JsonObject,
  { doubts = [], reasons = [] }: Doubts,
): Promise<JsonObject> {
  const fields = propertiesOf(schema);
  let args = given;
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
    const form = { skill, schema, args, options: named.length > 0 ? [...new Set(named)] : [...fields.keys()] };
    const values = form.options.length === 1 ? optionsIn(fields.get(form.options[0] ?? '') ?? {}) : [];
    const { last } = await step.ask({
      kind: 'form',
      topic: `${round}`,
      title: titleOf(skill.manifest),
      options: form.options,
      body: [
        ...reasons.map((reason) => reason.replace(/\.?$/, '.')),
        ...formBody({ ...form, args: step.deps.secrets.mask(args) }, problems),
      ],
      form: { skill: skill.name, args, choices: values.length <= MAX_VALUE_BUTTONS ? values : [] },
      expiresMs: REPLY_WITHIN_MS,
    });
    const reply = last.args ? { args: last.args } : await readReply(step, `reply${round}`, form, last.value);
    // What the reading could not settle stays open until it has a value, or its default would be taken in silence.
    const open = reasons.length > 0 && !last.args ? doubts.filter((name) => !(name in (reply?.args ?? {}))) : [];
    if (reply)
      [doubts, reasons] = [
        [...new Set([...open, ...(reply.doubts ?? [])])],
        reply.reasons ?? (open.length > 0 ? reasons : []),
      ];
    // What was said of the first reading no longer holds once a value of it is replaced.
    if (Object.entries(args).some(([name, value]) => reply && digest(reply.args[name]) !== digest(value)))
      step.set({ notes: undefined });
    await borrowFiles(step, { schema, check }, reply?.args ?? {});
    args = withAttachments(step, schema, reply?.args ?? args);
  }
  throw new Stop('failed', `I could not get valid arguments for ${skill.name}.`);
}

const Reply = Candidate.pick({ doubts: true, reasons: true }).extend({ args: JsonObject });

/** `key=value` pairs; else the values that can be read in it; else what the model finds; else it is the first value. */
async function readReply(
  step: ConversationStep,
  id: string,
  form: Form,
  text: string,
): Promise<z.infer<typeof Reply> | undefined> {
  const { skill, schema, options, args } = form;
  const [, key = ''] = /^\s*([^\s=]+)=/.exec(text) ?? [];
  if (propertiesOf(schema).has(key))
    return { args: { ...args, ...mapStrings(parseArguments(text, schema, []), unfenced) } };
  if (!text) return undefined;

  const read = await step.run({ kind: 'other', id: `${id}-read`, result: Reply.nullable() }, () =>
    valuesIn(step, form, text),
  );
  if (read) return read;
  const found = options.length > 1 ? await foundByModel(step, id, skill, text) : {};
  const asked = Object.entries(found).filter(([name]) => options.includes(name));
  if (asked.length > 0) return { args: { ...args, ...Object.fromEntries(asked) } };
  const field = options.length === 1 ? options[0] : options.find((name) => !Object.hasOwn(args, name));
  return field ? { args: { ...args, [field]: unfenced(text) } } : undefined;
}

function foundByModel(parent: ConversationStep, id: string, skill: Skill, text: string): Promise<JsonObject> {
  return parent.run({ kind: 'model', id, result: JsonObject }, async (step) => {
    const { model } = step.deps.config;
    if (!model) return {};
    const { statedArguments } = await import('../routing/stated-arguments.ts');
    const [urgency, moment] = [step.urgency('reply'), await contextOf(step.deps, step.request).moment()];
    return statedArguments(model, await skill.fillable(), `${step.text}\n${text}`, { urgency, moment });
  });
}

/** Null if the words are to be taken as they are. It is recorded, since a reload may change how they read. */
async function valuesIn({ deps, request }: ConversationStep, { skill, options, args }: Form, text: string) {
  const understanding = await deps.config.router.understanding();
  const isOnly = (kinds?: Parameters<Reader['takesAnyWords']>[2]) =>
    options.length === 1 && understanding.reader.takesAnyWords(skill.name, options, kinds);
  if (isOnly(['text', 'request', 'opaque'])) return null;
  const values = await understanding.valuesIn(
    text,
    skill.name,
    options,
    contextOf(deps, { origin: request.origin, input: request.input }),
  );
  const gives = values && options.some((name) => name in values.args || name in values.doubts);
  if (values?.obstacle && (gives || !isOnly())) {
    const advice = 'Give only what is asked for here, or say the whole request again';
    return {
      args,
      doubts: options,
      reasons: [`I cannot take “${abridge(values.obstacle, 80)}” as part of an answer. ${advice}`],
    };
  }
  // "Room 208" corrects another argument than the one that is asked for.
  const corrects = values?.isWhole && values.isSure && !isOnly();
  if (
    !values ||
    !(gives || corrects) ||
    (isOnly() && !(values.isWhole && (values.isSure || Object.values(values.args).length === 1)))
  )
    return null;
  const [doubts, reasons] = [Object.keys(values.doubts), Object.values(values.doubts)];
  return { args: { ...args, ...values.args }, ...(doubts.length > 0 && { doubts, reasons }) };
}

function formBody({ skill, schema, options, args }: Form, problems: Problem[]): Part[] {
  const fields = propertiesOf(schema);
  const describe = (name: string) => {
    const { description, enum: values } = fields.get(name) ?? {};
    const hints = [
      description,
      Array.isArray(values) && `one of ${optionsIn({ enum: values }).join(', ')}`,
      jsonHintFor(fields.get(name) ?? {}),
      takesFiles(fields.get(name) ?? {}) && 'attach a file, or name one',
    ].filter(Boolean);
    return line`• ${{ strong: name }}${hints.length > 0 ? `: ${hints.join('; ')}` : ''}`;
  };
  const wrong = problems.filter(({ field }) => !fields.has(field) || Object.hasOwn(args, field));
  const known = Object.fromEntries(Object.entries(args).filter(([name]) => !options.includes(name)));
  const pairs = options.map((name) => `${name}=…`).join(' ');
  return [
    ...new Set(wrong.map((problem) => `That will not do. ${problem.message}`)),
    line`${{ strong: captionOf(headingOf(skill.manifest, known, schema)) }} needs:`,
    ...options.map(describe),
    options.length > 1 ? `Reply with the values, or with ${pairs}` : 'Reply with the value.',
  ];
}
