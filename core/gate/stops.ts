import type { Outcome } from '../request/record.ts';
import { type Step, Stop } from '../request/step.ts';
import type { Failure } from '../skill/result.ts';
import type { GateStep } from './deps.ts';

/** Policy says no. The refusal is audited. */
export function refusal(step: Step, skill: string | undefined, reason: string, error?: Failure): Stop {
  step.audit({ event: 'refused', skill, detail: reason });
  return Stop.with({ status: 'refused', reply: [reason], ...(error?.kind === 'invalid' && { error }) });
}

export const failure = (error: Failure) => Stop.with({ status: 'failed', reply: [error.message], error });

/** A fault of the skill's author: the operator gets the details, and the person one sentence. */
export function broken({ deps, origin }: GateStep, details: string): Stop {
  deps.log.error({ request_id: origin.id }, details);
  return new Stop('failed', `That skill is broken, and the log says how (request ${origin.id}).`);
}

export const partOnly = (name: string, { error }: Outcome) =>
  `${name} gave only a part of its result${error ? `: ${error.message.replace(/\.$/, '')}` : ''}.`;
