import { digest, type JsonObject } from '../base/json.ts';
import type { Origin } from '../base/surface.ts';
import { rulesFor } from '../policy/conditions.ts';
import { type Approval, approvalOf, type Effect, hasEffects, Rule, strongest } from '../policy/rules.ts';
import type { Prepared } from './define.ts';
import type { Skill } from './skill.ts';

/** Who may do anything at all with the skill: its `allow`, and that of each of the operator's rules. */
export function audienceOf(skill: Skill): string[] {
  return [...new Set([skill, ...skill.rules, ...skill.entries].flatMap((each) => each.allow ?? []))];
}

export function worksIn({ manifest: { channels } }: Skill, { surface, channel, parent, direct }: Origin): boolean {
  const here = [`${surface}:${channel}`, `${surface}:${parent}`, surface, direct && 'direct'];
  return channels?.some((listed) => here.includes(listed)) ?? true;
}

/** Whether some effect of the skill can happen with no card before it. */
export function actsUnasked(skill: Skill): boolean {
  if (skill.makesSteps)
    return !skill.manifest.approval && Boolean(skill.manifest.steps) && skill.parts.some(actsUnasked);
  return allTermsOf(skill).some(({ effect, approval }) => hasEffects(effect) && !approval);
}

export interface Terms {
  effect: Effect;
  allow: string[];
  approval: Approval | null;
  unconfined: boolean;
}

/** Who may do an action under these of the operator's rules, and who must agree. A later rule goes before an earlier. */
export function termsUnder(skill: Skill, rules: (Rule | undefined)[], raised?: Effect): Terms {
  const rule: Rule = Object.assign({}, ...rules);
  const effect = strongest(skill.effect, raised ?? skill.effect);
  // Naming approvers applies only to a skill's effects. `approval: true` applies to its reads too.
  const { approval } = skill.manifest;
  const general = raised && !hasEffects(effect) && approval !== true ? undefined : approval;
  const needed = rule.approval ?? general ?? effect === 'risky';
  return {
    effect,
    allow: rule.allow ?? skill.manifest.allow ?? (effect === 'pure' ? skill.allow : ['admin']),
    approval: needed ? approvalOf(approval, ...rules.map((each) => each?.approval)) : null,
    unconfined: (rule.sandbox ?? skill.override.sandbox) === false,
  };
}

/** Those of every action that the skill could be asked for. */
export function allTermsOf(skill: Skill): Terms[] {
  const rules = rulesFor(skill.rules, {}, { isPartial: true });
  return [undefined, ...skill.entries].flatMap((entry) => rules.map((rule) => termsUnder(skill, [entry, rule])));
}

/** Those of one action. If several rules may apply it gets the strictest, and is undefined if none is that. */
export function termsOf(
  skill: Skill,
  typed: JsonObject,
  { args, effect, rule }: Pick<Prepared<unknown>, 'args' | 'effect' | 'rule'> = {},
): Terms | undefined {
  // A skill can point at one of the operator's entries. It cannot write one.
  const entry = rule && skill.entries.find((each) => digest(each) === digest(Rule.parse(rule)));
  const possible = rulesFor(skill.rules, { ...typed, ...args }, { typed }).map((each) =>
    termsUnder(skill, [entry, each], effect),
  );
  return possible.find((terms) => possible.every((other) => isAsStrict(terms, other)));
}

function isAsStrict({ allow, approval, unconfined }: Terms, other: Terms): boolean {
  const isWithin = (some: string[], all: string[]) =>
    some.every((name) => all.includes(name) || (name === 'admin' && all.includes('everyone')));
  const deciders = ({ by, escalate }: Approval) => [...by, ...(escalate?.to ?? [])];
  const asksAsMuch = (theirs: Approval) =>
    approval !== null &&
    approval.count >= theirs.count &&
    (theirs.self || !approval.self) &&
    isWithin(approval.by, theirs.by) &&
    isWithin(deciders(approval), deciders(theirs));
  return (
    isWithin(allow, other.allow) && (other.unconfined || !unconfined) && (!other.approval || asksAsMuch(other.approval))
  );
}

/** Whether its arguments reach nobody outside the team. The steps of a chain or a sub-agent are judged one by one. */
export const keepsInside = ({ manifest, effect }: Skill) => manifest.internal ?? effect === 'pure';
