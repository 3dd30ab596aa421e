import type { Part } from '../../content.ts';
import { milliseconds } from '../../duration.ts';
import { digest, type JsonObject } from '../../json.ts';
import type { Scope } from '../../skill/template.ts';
import { timeZoneOf } from '../../time-zone.ts';
import type { Call } from '../gate.ts';
import { type Outcome, tokensOf } from '../record.ts';
import { type Step, Stop, succeeded } from '../step.ts';

/** The one gate, handed to whatever makes steps. */
export type Gate = (parent: Step, id: string, call: Call) => Promise<Outcome>;

/** Stops a plan or a sub-agent before a step that its request can no longer afford. Waiting for people is free. */
export function checkBudget(step: Step, next: string): void {
  const { lease, runtime } = step;
  if (step.child(next).hasBegun) return;
  step.stopIfCalledOff();
  const { tokens, time } = runtime.registry.limits;
  if (tokensOf(lease.request) > tokens)
    throw new Stop('failed', `I stopped at the limit of ${tokens} tokens for one request.`);
  if (lease.workedMs > milliseconds(time))
    throw new Stop('failed', `I stopped at the limit of ${time} of work on one request.`);
}

/** The outcome of work that may stop short, together with what the ledger says of it: what happened, and what may have. */
export async function reporting(step: Step, work: () => Promise<Outcome>): Promise<Outcome> {
  let stopped = false;
  const outcome = await work().catch((error) => {
    stopped = true;
    return error instanceof Stop ? error.outcome : Promise.reject(error);
  });
  const effects = step.descendants.flatMap(
    ({ attempts }) => attempts.findLast((each) => each.outcome && succeeded(each.outcome))?.outcome?.reply ?? [],
  );
  const doubts = (stopped ? [step.record, ...step.descendants] : []).flatMap(({ attempts, frozen, result }) =>
    result === undefined && attempts.some((each) => !each.outcome)
      ? `${frozen?.skill} had started, so it may have taken effect. Please check.`
      : [],
  );
  const isNew = (part: Part) => !outcome.reply.some((said) => digest(said) === digest(part));
  return { ...outcome, reply: [...effects.filter(isNew), ...outcome.reply, ...doubts] };
}

/** What templates can refer to. The date is that on which the request came, in the person's zone. */
export async function scopeOf({ runtime, message }: Step, input: JsonObject, settings: JsonObject): Promise<Scope> {
  const date = new Date(message.sentAt).toLocaleDateString('sv', { timeZone: await timeZoneOf(runtime, message.user) });
  const [year = '', month = '', day = ''] = date.split('-');
  return { input, settings, now: { date, year, month, day } };
}
