import { reasonOf } from '../errors.ts';
import { audienceOf, hasRole } from '../policy/permission.ts';
import type { Body } from '../skill/bodies/body.ts';
import type { Loaded, Skill } from '../skill/skill.ts';
import { obtainApproval } from './approval.ts';
import { broken, refusal } from './endings.ts';
import { freeze } from './freeze.ts';
import type { Call } from './gate.ts';
import type { Frozen } from './record.ts';
import type { Step } from './step.ts';

/** An action that may run now. */
export interface Cleared {
  skill: Skill;
  body: Body;
  frozen: Frozen;
}

/** Prepares, checks and freezes the action, and gets it approved. On every entry the checks are made afresh. */
export async function authorize(step: Step, call: Call): Promise<Cleared> {
  step.stopIfCalledOff();
  const skill = await admitTo(step, call.skill);
  const earlier = step.record.frozen;
  const loaded = await load(step, skill.effect === 'pure' && !earlier ? skill.load() : skill.reload());

  const frozen = earlier?.revision === loaded.revision ? earlier : await freeze(step, skill, loaded, call.args);
  if (frozen !== earlier) step.note((record) => Object.assign(record, { frozen }));
  await permit(step, skill, frozen.allow);
  await guardPrivacy(step, skill, frozen.allow);

  if (frozen.approval) await obtainApproval(step, frozen, frozen.approval);
  return { skill, body: loaded.body, frozen };
}

/** The skill, if it is on offer and the person may do anything with it. Comes before any of its code runs. */
export async function admitTo(step: Step, name: string): Promise<Skill> {
  const { skills, withheld } = step.runtime.catalog;
  const skill = skills.get(name);
  if (!skill) throw refusal(step, name, `${name} is not available: ${withheld.get(name) ?? 'it was removed'}.`);
  await permit(step, skill, audienceOf(skill));
  await guardPrivacy(step, skill, skill.allow);
  return skill;
}

export async function load(step: Step, loading: Promise<Loaded>): Promise<Loaded> {
  try {
    return await loading;
  } catch (error) {
    throw broken(step, reasonOf(error));
  }
}

async function permit(step: Step, { name }: Skill, allow: string[]): Promise<void> {
  const { user } = step.message;
  if (await hasRole(step.runtime, user, allow)) return;
  const who = allow.length > 0 ? `It is for ${allow.join(' or ')}` : 'It is open to nobody';
  throw refusal(step, name, `You may not do that with ${name}. ${who}, and your id is ${user}.`);
}

async function guardPrivacy({ runtime, message, lease }: Step, skill: Skill, allow: string[]): Promise<void> {
  if (message.direct || lease.request.private) return;
  const restricted = !allow.includes('everyone');
  if (skill.manifest.private || (restricted && (await runtime.surface(message.surface).isShared(message)))) {
    lease.note((draft) => Object.assign(draft, { private: true }));
  }
}
