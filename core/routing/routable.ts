import type { Manifest } from '../skill/manifest.ts';
import type { Skill } from '../skill/skill.ts';

/** What routing may know of a skill: never its body, schema or instructions. */
export interface Routable extends Pick<Skill, 'name' | 'group' | 'effect' | 'examples' | 'patterns'> {
  manifest: Pick<Manifest, 'description' | 'when' | 'not_when' | 'keywords' | 'priority' | 'conflicts_with' | 'slash'>;
}
