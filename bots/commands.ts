import type { Catalog, Skill } from '../core/skillbot.ts';
import { COMMAND } from './intake.ts';

export const COMMAND_DESCRIPTION = 'Ask in plain words, or name a skill';

export interface Slashed {
  /** Those that get a command of their own, by `priority` and then by name. */
  commands: { name: string; skill: Skill }[];
  /** What to tell the operator, if some get none. */
  note: string | undefined;
}

/** `limit` counts the bot's own command too. `reserved` are the names that the platform has itself. */
export function slashedSkills({ skills }: Catalog, limit: number, reserved: string[] = []): Slashed {
  const priority = ({ manifest }: Skill) => manifest.priority ?? 0;
  const all = [...skills.values()]
    .sort((a, b) => priority(b) - priority(a) || a.name.localeCompare(b.name))
    .flatMap((skill) =>
      skill.manifest.slash && skill.manifest.slash !== COMMAND ? { name: skill.manifest.slash, skill } : [],
    );
  const taken = all.filter(({ name }) => reserved.includes(name));
  const free = all.filter(({ name }) => !reserved.includes(name));
  const left = free.slice(limit - 1).map(({ skill }) => skill.name);
  const notes = [
    ...taken.map(
      ({ name, skill }) => `/${name} is the platform’s own, so ${skill.name} is reached through /${COMMAND}.`,
    ),
    ...(left.length > 0
      ? [`There is room for ${limit} commands. These are reached through /${COMMAND} alone: ${left.join(', ')}.`]
      : []),
  ];
  return { commands: free.slice(0, limit - 1), note: notes.join(' ') || undefined };
}
