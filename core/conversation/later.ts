import type { Json } from '../base/json.ts';
import type { Call } from '../gate/deps.ts';
import { hasEffects } from '../policy/rules.ts';
import { Stop } from '../request/step.ts';
import type { ConversationStep } from './deps.ts';

const quoted = (value: Json) =>
  `"${(typeof value === 'string' ? value : JSON.stringify(value)).replace(/["\\]/g, '\\$&')}"`;

/** The call itself or, with a time, a call of the skill that `defers`, which makes a schedule of it. */
export function timed({ deps }: ConversationStep, call: Call, when: string | undefined): Call {
  if (when === undefined) return call;
  const { skills } = deps.config.catalog;
  const scheduler = [...skills.values()].find(({ manifest }) => manifest.defers);
  if (!scheduler) throw new Stop('refused', `I cannot do things later here, so nothing was done about “${when}”.`);
  const pairs = Object.entries(call.args).map(([name, value]) => `${name}=${quoted(value)}`);
  const confirm = call.confirm && hasEffects(skills.get(call.skill)?.reach ?? 'risky');
  return { skill: scheduler.name, args: { when, task: [`!${call.skill}`, ...pairs].join(' ') }, confirm };
}
