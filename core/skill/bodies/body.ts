import type { Path } from '../../base/json.ts';
import type { Shape } from '../../base/shape.ts';
import type { SkillDefinition } from '../define.ts';

/** The common form of every kind of body, so that the gate treats them alike. */
export interface Body extends Pick<SkillDefinition, 'prepare' | 'run' | 'reply'> {
  input: Shape;
  output: Shape | undefined;
  /** The skill's settings, as its own schema parsed them. */
  settings: unknown;
}

/** A mistake in a declared body, found at start. */
export interface Fault {
  path: Path;
  problem: string;
}
