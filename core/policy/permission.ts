import { digest } from '../json.ts';
import type { Runtime } from '../runtime.ts';
import type { Prepared } from '../skill/define.ts';
import type { Skill } from '../skill/skill.ts';
import type { Message } from '../surface.ts';
import { surfaceOf } from './roles.ts';
import { type Approval, approvalOf, type Effect, hasEffects, Rule, strongest } from './rules.ts';

export function hasRole(runtime: Runtime, user: string, names: string[]): Promise<boolean> {
  return runtime.registry.roles.includes(names, user, (_, group) =>
    runtime.surface(surfaceOf(user)).belongs(user, group),
  );
}

/** Who may do anything at all with the skill: its `allow`, and that of each of the operator's rules. */
export function audienceOf(skill: Skill): string[] {
  return [...new Set([skill, ...skill.rules].flatMap((each) => each.allow ?? []))];
}

export function worksIn({ manifest: { channels } }: Skill, { surface, channel, parent, direct }: Message): boolean {
  const here = [`${surface}:${channel}`, `${surface}:${parent}`, surface, direct && 'direct'];
  return channels?.some((listed) => here.includes(listed)) ?? true;
}

/** The skills that the sender of the message may use where it was sent. */
export async function offeredTo(runtime: Runtime, message: Message, skills: Skill[]): Promise<Skill[]> {
  const withSteps = (skill: Skill): Skill[] => [skill, ...(skill.manifest.steps ? skill.parts.flatMap(withSteps) : [])];
  const names = [...new Set(skills.flatMap(withSteps).flatMap(audienceOf))];
  const held = await Promise.all(names.map((name) => hasRole(runtime, message.user, [name])));
  const own = new Set(names.filter((_, index) => held[index]));
  const isOpen = (skill: Skill) => worksIn(skill, message) && audienceOf(skill).some((name) => own.has(name));
  return skills.filter((skill) => withSteps(skill).every(isOpen));
}

/** Whether some effect of the skill can happen with no card before it. */
export function actsUnasked(skill: Skill): boolean {
  if (skill.makesSteps)
    return !skill.manifest.approval && Boolean(skill.manifest.steps) && skill.parts.some(actsUnasked);
  return [{}, ...skill.rules].some((rule) => {
    const { effect, approval } = termsOf(skill, { rule });
    return hasEffects(effect) && !approval;
  });
}

export interface Terms {
  effect: Effect;
  allow: string[];
  approval: Approval | null;
  unconfined: boolean;
}

/** Who may do one prepared action, and who must agree. */
export function termsOf(skill: Skill, prepared: Pick<Prepared<unknown>, 'effect' | 'rule'>): Terms {
  const picked = Rule.parse(prepared.rule ?? {});
  // A skill can point at one of the operator's rules. It cannot write one.
  const rule = skill.rules.find((each) => digest(each) === digest(picked)) ?? {};
  const effect = strongest(skill.effect, prepared.effect ?? skill.effect);
  // Naming approvers for a skill that both reads and writes is not a wish to approve its reads. `true` is.
  const { approval } = skill.manifest;
  const general = prepared.effect && !hasEffects(effect) && approval !== true ? undefined : approval;
  const needed = rule.approval ?? general ?? effect === 'risky';
  return {
    effect,
    allow: rule.allow ?? skill.manifest.allow ?? (effect === 'pure' ? skill.allow : ['admin']),
    approval: needed ? approvalOf(approval, rule.approval) : null,
    unconfined: (rule.sandbox ?? skill.override.sandbox) === false,
  };
}

/** Whether the sender may use any skill at all. */
export async function isServed(runtime: Runtime, message: Message): Promise<boolean> {
  const skills = [...runtime.catalog.skills.values()];
  // Nearly everyone may use the first that is open to the team, which spares a look at all the others.
  for (const some of [skills.filter(({ allow }) => allow.includes('everyone')).slice(0, 1), skills]) {
    if ((await offeredTo(runtime, message, some)).length > 0) return true;
  }
  return false;
}
