import type { JsonObject } from '../base/json.ts';
import type { Manifest } from '../skill/manifest.ts';
import { actsUnasked } from '../skill/permission.ts';
import type { Skill } from '../skill/skill.ts';

/** What routing may know of a skill: never its body or instructions. */
export interface Routable extends Pick<Skill, 'name' | 'group' | 'effect' | 'examples' | 'patterns'> {
  /** It has effects, and no approval would stop a mistake. */
  actsUnasked: boolean;
  manifest: Pick<
    Manifest,
    'description' | 'when' | 'not_when' | 'keywords' | 'priority' | 'conflicts_with' | 'slash' | 'defers'
  >;
  /** That of its arguments. Empty if its code does not load, which whoever asks for it is told. */
  schema(): Promise<JsonObject>;
}

export function routable(skill: Skill): Routable {
  const { name, group, reach: effect, examples, patterns, manifest } = skill;
  // A sub-agent's schema may have references to fill in.
  const schema = async () => (!manifest.agent && manifest.input) || ((await skill.input())?.schema ?? {});
  return { name, group, effect, examples, patterns, manifest, schema, actsUnasked: actsUnasked(skill) };
}

type Named = Pick<Routable, 'name' | 'manifest'>;

export function inConflict(a: Named, b: Named): boolean {
  return a !== b && Boolean(a.manifest.conflicts_with?.includes(b.name) || b.manifest.conflicts_with?.includes(a.name));
}
