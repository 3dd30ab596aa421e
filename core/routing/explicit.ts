import { closest } from '../base/spelling.ts';
import type { Routable } from './routable.ts';
import type { Routing } from './routing.ts';

const CALL = /^[/!]([a-z][\w-]*)(?:\s+(.*))?$/is;

export const isCommand = (text: string) => /^[/!]/.test(text);

/** `/name` or `!name`. A withheld skill is still named, so that the person hears why it is missing. */
export function explicitCall(text: string, skills: Routable[], withheld: string[]): Routing | undefined {
  const [, typed, line = ''] = CALL.exec(text) ?? [];
  if (!typed) return undefined;
  const wanted = typed.toLowerCase();
  const names = [...skills.map((skill) => skill.name), ...withheld];
  const name = names.includes(wanted) ? wanted : skills.find((skill) => skill.manifest.slash === wanted)?.name;
  const skill = name ?? closest(wanted, names);
  return {
    verdict: name ? 'sure' : 'none',
    candidates: skill ? [{ skill, exact: true, line }] : [],
    choices: 0,
    trail: [{ layer: 'explicit', reason: `called as ${wanted}` }],
  };
}
