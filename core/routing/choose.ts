import { z } from 'zod';
import type { JsonObject } from '../json.ts';
import { askModel, type Model, type Turn } from '../model/model.ts';
import type { Recalled } from './recall.ts';

const NONE = 'none';
const SKILLS_SHOWN_PER_GROUP = 3;
const MAX_OPTIONS = 12;

export interface Chooser {
  model: Model;
  groups: Record<string, { description: string }>;
  signal: AbortSignal | undefined;
}

export interface Choice {
  /** Undefined if the model says that nothing fits. */
  name: string | undefined;
  reason: string;
}

/** The model chooses a group, then a skill in it. Undefined if it gave no usable answer. */
export async function chooseSkill(chooser: Chooser, text: string, ranked: Recalled[]): Promise<Choice | undefined> {
  const membersOf = (group: string | undefined) => ranked.filter(({ skill }) => skill.group === group);
  const names = [...new Set(ranked.map(({ skill }) => skill.group))];
  const groups = names.map((name): Option => {
    const members = membersOf(name).slice(0, SKILLS_SHOWN_PER_GROUP);
    const summary = members.map(({ skill }) => skill.manifest.description).join('; ');
    return { name, description: chooser.groups[name]?.description ?? summary, example: members[0]?.example };
  });
  const group = names.length > 1 ? await choose(chooser, 'group', text, groups) : { name: names[0], reason: '' };
  if (!group?.name) return group;

  const skills = membersOf(group.name).map(({ skill: { name, manifest }, example }): Option => {
    const { description, when, not_when } = manifest;
    return {
      name,
      example,
      description: [description, when && `When ${when}`, not_when && `Not when ${not_when}`].filter(Boolean).join('. '),
    };
  });
  if (skills.length === 1 && names.length > 1) return { name: skills[0]?.name, reason: group.reason };
  return choose(chooser, 'skill', text, skills);
}

interface Option {
  name: string;
  description: string;
  example: string | undefined;
}

function choose(
  { model, signal }: Chooser,
  what: 'group' | 'skill',
  text: string,
  all: Option[],
): Promise<Choice | undefined> {
  const options = all.slice(0, MAX_OPTIONS);
  const names = [...options.map((option) => option.name), NONE];
  const system = [
    `You route messages. Choose the ${what} that can do what the message asks, and give a short reason.`,
    ...options.map(({ name, description }) => `- ${name}: ${description}`),
    `- ${NONE}: none of these fits`,
  ];
  // Small models follow worked examples far better than descriptions, and the last example most.
  const shots = options.toReversed().flatMap(({ name, description, example }): Turn[] =>
    example
      ? [
          { role: 'user', content: example },
          { role: 'assistant', content: JSON.stringify({ [what]: name, reason: description.split(/[.;]/)[0] }) },
        ]
      : [],
  );
  const schema: JsonObject = {
    type: 'object',
    properties: { [what]: { type: 'string', enum: names }, reason: { type: 'string' } },
    required: [what, 'reason'],
    additionalProperties: false,
  };
  const turns: Turn[] = [{ role: 'system', content: system.join('\n') }, ...shots, { role: 'user', content: text }];
  const Answer = z.object({ [what]: z.enum(names), reason: z.string().catch('') });
  return askModel<Choice>(model, { name: what, turns, schema, maxTokens: 300, signal }, (answer) => {
    const parsed = Answer.safeParse(answer).data;
    if (!parsed) return { ok: false, complaint: `"${what}" must be one of: ${names.join(', ')}.` };
    return { ok: true, value: { name: parsed[what] === NONE ? undefined : parsed[what], reason: parsed.reason ?? '' } };
  });
}
