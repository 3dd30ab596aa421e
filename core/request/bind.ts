import { line, type Part } from '../content.ts';
import { JsonObject } from '../json.ts';
import { parseArguments } from '../routing/arguments.ts';
import { fillArguments } from '../routing/fill.ts';
import type { Candidate } from '../routing/routing.ts';
import { coerce, type Problem, propertiesOf, requiredOf } from '../skill/shape.ts';
import type { Skill } from '../skill/skill.ts';
import { admitTo, load } from './authorize.ts';
import { ask } from './question.ts';
import { REPLY_WITHIN_MS } from './route.ts';
import { type Step, Stop } from './step.ts';

const MAX_FORMS = 5;

/** Gathers valid arguments: from the call or the rule, then from the model, and what still lacks from the person. */
export function bind(top: Step, pick: Candidate): Promise<JsonObject> {
  return top.run('bind', JsonObject, async (step) => {
    const skill = await admitTo(step, pick.skill);
    const { schema, check } = (await load(step, skill.load())).body.input;
    const fields = propertiesOf(schema);

    let args = pick.line === undefined ? (pick.args ?? {}) : parseArguments(pick.line, schema, requiredOf(schema));
    const complete = pick.line !== undefined || (pick.args !== undefined && check(coerce(args, schema)).ok);
    if (!complete && fields.size > 0) args = { ...(await fill(step, 'model', skill, step.text)), ...args };

    for (let round = 1; round <= MAX_FORMS; round++) {
      args = JsonObject.parse(coerce(args, schema));
      const stranger = Object.keys(args).find((name) => !fields.has(name));
      if (stranger !== undefined) {
        const known = fields.size > 0 ? `It takes ${[...fields.keys()].join(', ')}.` : 'It takes none.';
        throw new Stop('refused', `${skill.name} has no argument ${stranger || 'for those words'}. ${known}`);
      }
      const checked = check(args);
      if (checked.ok) return args;

      const named = checked.problems.map((problem) => problem.field).filter((field) => fields.has(field));
      const options = named.length > 0 ? [...new Set(named)] : [...fields.keys()];
      const wrong = checked.problems.filter(({ field }) => !fields.has(field) || Object.hasOwn(args, field));
      const body = formBody(skill, fields, options, wrong);
      const form = { topic: `${round}`, body, options, private: step.lease.request.private };
      const { last } = await ask(step, { ...form, kind: 'form', expiresMs: REPLY_WITHIN_MS });
      args = { ...args, ...(await readReply(step, `reply${round}`, { skill, schema, options, text: last.value })) };
    }
    throw new Stop('failed', `I could not get valid arguments for ${skill.name}.`);
  });
}

function fill(step: Step, id: string, skill: Skill, text: string): Promise<JsonObject> {
  const { model } = step.runtime;
  const urgency = { priority: 'reply', signal: step.lease.cancelled } as const;
  return step.run(id, JsonObject, async () =>
    model ? fillArguments(model, await skill.fillable(), text, urgency) : {},
  );
}

interface Reply {
  skill: Skill;
  schema: JsonObject;
  /** The fields that were asked for. */
  options: string[];
  text: string;
}

/** `key=value` pairs; else the one value asked for; else what the model finds in it; else the first value asked for. */
async function readReply(step: Step, id: string, { skill, schema, options, text }: Reply): Promise<JsonObject> {
  const [, key = ''] = /^\s*(\w+)=/.exec(text) ?? [];
  if (propertiesOf(schema).has(key)) return parseArguments(text, schema, []);
  const found = options.length > 1 ? await fill(step, id, skill, `${step.text}\n${text}`) : {};
  const asked = Object.entries(found).filter(([name]) => options.includes(name));
  return Object.fromEntries(asked.length > 0 ? asked : [[options[0] ?? '', text]]);
}

function formBody(skill: Skill, fields: Map<string, JsonObject>, asked: string[], wrong: Problem[]): Part[] {
  const describe = (name: string) => {
    const { description, enum: values } = fields.get(name) ?? {};
    const hints = [description, Array.isArray(values) && `one of ${values.join(', ')}`].filter(Boolean);
    return line`• ${{ strong: name }}${hints.length > 0 ? `: ${hints.join('; ')}` : ''}`;
  };
  const how = asked.length > 1 ? `Reply with ${asked.map((name) => `${name}=…`).join(' ')}` : 'Reply with the value.';
  return [
    ...wrong.map((problem) => `That will not do. ${problem.message}`),
    line`${{ strong: skill.name }} needs:`,
    ...asked.map(describe),
    how,
  ];
}
