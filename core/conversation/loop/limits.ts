import { milliseconds } from '../../base/duration.ts';
import { tokensOf } from '../../request/record.ts';
import { Stop } from '../../request/step.ts';
import type { ConversationStep } from '../deps.ts';

/** Stops the loop before a step that its request can no longer afford. Waiting for people is free. */
export function checkBudget(step: ConversationStep, next: string): void {
  if (step.child(next).hasBegun) return;
  step.stopIfCancelled();
  const { tokens, time } = step.deps.config.registry.limits;
  if (tokensOf(step.request) > tokens)
    throw new Stop('failed', `I stopped at the limit of ${tokens} tokens for one request.`);
  if (step.workedMs > milliseconds(time))
    throw new Stop('failed', `I stopped at the limit of ${time} of work on one request.`);
}
