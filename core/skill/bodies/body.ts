import type { Path } from '../../base/json.ts';
import type { Shape } from '../../base/shape.ts';
import type { SkillDefinition } from '../define.ts';

/** What every kind of body comes to, so that the gate treats them alike. */
export interface Body extends Pick<SkillDefinition, 'prepare' | 'run' | 'reply'> {
  input: Shape;
  output: Shape | undefined;
  /** The skill's settings, after its own schema has had its say. */
  settings: unknown;
}

/** A mistake in a declared body, found at start. */
export interface Fault {
  path: Path;
  problem: string;
}
