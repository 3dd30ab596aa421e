import { propertiesOf } from '../base/shape.ts';
import { unknown } from '../base/yaml-file.ts';
import { faultInCondition } from '../policy/conditions.ts';
import type { Fault } from './bodies/body.ts';
import { allTermsOf } from './permission.ts';
import type { Skill } from './skill.ts';

/** A misspelt condition would never match, and so leave its action less guarded than the operator thinks. */
export async function ruleFault(skill: Skill): Promise<Fault | undefined> {
  // A skill that does not load cannot run either.
  const input = skill.rules.length > 0 ? await skill.input() : undefined;
  const fields = propertiesOf(input?.schema ?? {});
  for (const [at, { when = {} }] of input ? skill.rules.entries() : []) {
    for (const [name, condition] of Object.entries(when)) {
      const field = fields.get(name);
      const problem = field ? faultInCondition(condition, field) : unknown('argument', name, [...fields.keys()]);
      if (problem) return { path: ['rules', at, 'when', name], problem };
    }
  }
  const catchAll = skill.rules.slice(0, -1).findIndex(({ when = {} }) => Object.keys(when).length === 0);
  if (catchAll >= 0)
    return {
      path: ['rules', catchAll],
      problem: 'this matches everything, so the next rule can never be reached. Move it to the end',
    };
  const isTooLate = allTermsOf(skill).some(
    ({ approval }) => approval?.escalate && approval.escalate.afterMs >= approval.expiresMs,
  );
  const problem =
    'a card would expire before it is escalated. Shorten escalate.after, or lengthen expires (default: 1h)';
  return isTooLate ? { path: skill.manifest.approval ? ['approval'] : [], problem } : undefined;
}
