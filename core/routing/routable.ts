import type { Manifest } from '../skill/manifest.ts';
import { actsUnasked } from '../skill/permission.ts';
import type { Skill } from '../skill/skill.ts';

/** What routing may know of a skill: never its body, schema or instructions. */
export interface Routable extends Pick<Skill, 'name' | 'group' | 'effect' | 'examples' | 'patterns'> {
  /** It has effects, and no approval would stop a mistake. */
  actsUnasked: boolean;
  manifest: Pick<Manifest, 'description' | 'when' | 'not_when' | 'keywords' | 'priority' | 'conflicts_with' | 'slash'>;
}

export function routable(skill: Skill): Routable {
  const { name, group, reach: effect, examples, patterns, manifest } = skill;
  return { name, group, effect, examples, patterns, manifest, actsUnasked: actsUnasked(skill) };
}
