import { resolve } from 'node:path';
import which from 'which';
import { isObject, type Json } from '../base/json.ts';
import type { Secrets } from '../policy/secrets.ts';
import type { Offer, Skill } from './skill.ts';

/** What this installation has to offer a skill. */
export interface Means {
  secrets: Secrets;
  /** The PATH on which programs are looked for. */
  programPath: string;
  /** `SKILLBOT_ENV` */
  environment: string | undefined;
  hasModel: boolean;
  hasSandbox(): boolean;
}

const isEmpty = (value: Json | undefined) =>
  Array.isArray(value) || isObject(value) ? Object.keys(value).length === 0 : (value ?? '') === '';

/** Withholds each skill whose requirements are not met, with the reason. */
export function withholdUnmet({ skills, withheld }: Offer, means: Means): void {
  // Withholding one skill can leave another without what it requires.
  for (let before = -1; before !== skills.size; ) {
    before = skills.size;
    for (const skill of skills.values()) {
      const other = neededBy(skill).find((name) => !skills.has(name));
      const reason = lackOf(skill, means) ?? (other && `it needs the skill ${other}`);
      if (!reason) continue;
      skills.delete(skill.name);
      withheld.set(skill.name, reason);
    }
  }
}

/** A sub-agent can do without a skill that its model may choose, or that only some input leads to. */
function neededBy({ manifest: { requires, steps = [], agent } }: Skill): string[] {
  return [...(requires?.skills ?? []), ...[...steps, agent?.last].flatMap((call) => call?.skill ?? [])];
}

function lackOf({ manifest, folder, settings, secretNames: wanted }: Skill, means: Means): string | undefined {
  const { enabled = true, requires = {}, agent } = manifest;
  const installed = (name: string) =>
    which.sync(name.includes('/') ? resolve(folder, name) : name, { path: means.programPath, nothrow: true });
  const secret = means.secrets.firstUnset(wanted);
  const setting = requires.settings?.find((name) => isEmpty(settings[name]));
  const program = requires.programs?.find((name) => !installed(name));
  if (enabled === false) return 'it is switched off in the registry';
  if (enabled !== true && !enabled.includes(means.environment ?? ''))
    return `SKILLBOT_ENV is not ${enabled.join(' or ')}`;
  if (secret) return `${secret} is not set`;
  if (setting) return `the registry does not set skills.${manifest.name}.settings.${setting}`;
  if (program) return `the program ${program} is not installed`;
  if ((requires.model || agent) && !means.hasModel) return 'no language model is set';
  return requires.sandbox && !means.hasSandbox()
    ? 'bubblewrap is not installed, or may not make namespaces'
    : undefined;
}
