import type { Failure } from '../skill/result.ts';
import type { Outcome } from './record.ts';
import { type Step, Stop } from './step.ts';

/** Policy says no. The refusal is audited. */
export function refusal(step: Step, skill: string | undefined, reason: string): Stop {
  step.note((_, audit) => audit({ event: 'refused', skill, detail: reason }));
  return new Stop('refused', reason);
}

export function failure(error: Failure): Stop {
  const stop = new Stop('failed', error.message);
  stop.outcome.error = error;
  return stop;
}

/** A fault of the skill's author: the operator gets the details, and the person one sentence. */
export function broken({ runtime, message }: Step, details: string): Stop {
  runtime.log.error({ request_id: message.id }, details);
  return new Stop('failed', `That skill is broken, and the log says how (request ${message.id}).`);
}

export const partOnly = (name: string, { error }: Outcome) =>
  `${name} gave only a part of its result${error ? `: ${error.message.replace(/\.$/, '')}` : ''}.`;
