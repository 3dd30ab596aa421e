import { digest } from '../base/json.ts';
import type { Origin } from '../base/surface.ts';
import { type Approval, approvalOf, type Effect, hasEffects, Rule, strongest } from '../policy/rules.ts';
import type { Prepared } from './define.ts';
import type { Skill } from './skill.ts';

/** Who may do anything at all with the skill: its `allow`, and that of each of the operator's rules. */
export function audienceOf(skill: Skill): string[] {
  return [...new Set([skill, ...skill.rules].flatMap((each) => each.allow ?? []))];
}

export function worksIn({ manifest: { channels } }: Skill, { surface, channel, parent, direct }: Origin): boolean {
  const here = [`${surface}:${channel}`, `${surface}:${parent}`, surface, direct && 'direct'];
  return channels?.some((listed) => here.includes(listed)) ?? true;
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
  // Naming approvers applies only to a skill's effects. `approval: true` applies to its reads too.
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

/** Whether its arguments reach nobody outside the team. The steps of a chain or a sub-agent are judged one by one. */
export const keepsInside = ({ manifest, effect }: Skill) => manifest.internal ?? effect === 'pure';
