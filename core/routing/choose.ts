import { z } from 'zod';
import { digest, type JsonObject } from '../base/json.ts';
import { askModel, type Model, shotsOf, type Turn, type Urgency } from '../model/model.ts';
import type { Routable } from './routable.ts';

const NONE = 'none';
/** Unbounded, a small model spends most of its time on the reason. */
const MAX_REASON_LENGTH = 60;
const MAX_DESCRIPTION_LENGTH = 200;
/** Enough to tell what is wanted, and little enough for a model with 4,096 tokens. */
export const MAX_MESSAGE_LENGTH = 2000;

export interface Chooser extends Urgency {
  model: Model;
}

export interface Option {
  name: string;
  description: string;
  examples: string[];
}

export interface Choice {
  /** Undefined if the model says that nothing fits. */
  name: string | undefined;
  reason: string;
}

export interface Contender {
  skill: Routable;
  /** Those nearest to the message. */
  examples: string[];
}

/** A group, then a skill in it. A stage with one candidate costs no call. Undefined if the model gave no opinion. */
export async function chooseSkill(
  chooser: Chooser,
  text: string,
  contenders: Contender[],
  groups: Record<string, { description: string }>,
): Promise<Choice | undefined> {
  const membersOf = (group: string) => contenders.filter(({ skill }) => skill.group === group);
  const names = [...new Set(contenders.map(({ skill }) => skill.group))];
  const options = names.map((name): Option => {
    const members = membersOf(name);
    const about = [groups[name]?.description, ...members.map(({ skill }) => oneLine(skill.manifest.description))];
    const examples = members.slice(0, 2).flatMap((member) => member.examples.slice(0, 1));
    return { name, description: about.filter(Boolean).join('; '), examples };
  });
  const among = (members: Contender[]) => choose(chooser, 'skill', text, members.map(optionOf));
  if (names.length <= 1) return contenders.length > 1 ? among(contenders) : undefined;

  const group = await choose(chooser, 'group', text, options);
  if (!group?.name) return group;
  const members = membersOf(group.name);
  return members.length > 1 ? among(members) : { ...group, name: members[0]?.skill.name };
}

export function optionOf({ skill: { name, manifest }, examples }: Contender): Option {
  const { description, when, not_when } = manifest;
  const parts = [description, when && `When ${when}`, not_when && `Not when ${not_when}`];
  return { name, examples, description: parts.flatMap((part) => (part ? oneLine(part) : [])).join('. ') };
}

/** One constrained call that picks one of the options, or none. */
export function choose(
  chooser: Chooser,
  what: 'group' | 'skill',
  text: string,
  given: Option[],
): Promise<Choice | undefined> {
  // In an order that says nothing: a model that only echoed recall's ranking would pass for a second opinion.
  const options = given.toSorted((a, b) => (digest(a.name) < digest(b.name) ? -1 : 1));
  const names = options.map((option) => option.name);
  const none = names.includes(NONE) ? `${NONE} of these` : NONE;
  const system = [
    `You route messages. Choose the ${what} that can do what the message asks, and give a short reason.`,
    ...options.map(({ name, description }) => `- ${name}: ${description}`),
    `- ${none}: none of these fits`,
  ];
  const shots = options.flatMap(({ name, examples }) =>
    shotsOf(
      examples.map((example) => [oneLine(example), { [what]: name, reason: `about ${name.replaceAll('_', ' ')}` }]),
    ),
  );
  const turns: Turn[] = [
    { role: 'system', content: system.join('\n') },
    ...shots,
    { role: 'user', content: text.slice(0, MAX_MESSAGE_LENGTH).toWellFormed() },
  ];
  const schema: JsonObject = {
    type: 'object',
    properties: {
      [what]: { type: 'string', enum: [...names, none] },
      reason: { type: 'string', maxLength: MAX_REASON_LENGTH },
    },
    required: [what, 'reason'],
    additionalProperties: false,
  };
  const Answer = z.object({ [what]: z.enum([...names, none]), reason: z.string().catch('') });
  const { model, ...urgency } = chooser;
  return askModel<Choice>(model, { name: what, turns, schema, maxTokens: 300, ...urgency }, (answer) => {
    const parsed = Answer.safeParse(answer).data;
    if (!parsed) return { ok: false, complaint: `"${what}" must be one of: ${[...names, none].join(', ')}.` };
    return { ok: true, value: { name: parsed[what] === none ? undefined : parsed[what], reason: parsed.reason ?? '' } };
  });
}

export const oneLine = (text: string) => text.replace(/\s+/g, ' ').slice(0, MAX_DESCRIPTION_LENGTH).toWellFormed();
