import { z } from 'zod';
import { line } from '../base/content.ts';
import { reasonOf } from '../base/errors.ts';
import { type Outcome, succeeded } from '../request/record.ts';
import { Stop } from '../request/step.ts';
import { SharedValue } from '../storage/shared-value.ts';
import type { Cleared, GateStep } from './deps.ts';

const FAILURES_IN_A_ROW = 3;
const TRIAL_EVERY_MS = 60_000;
/** The other kinds of error are caused by the request, and not by the skill. */
const OWN_FAULTS = ['error', 'timeout', 'unavailable', 'unknown'];

const Health = z.object({ failures: z.number(), trialAt: z.number() }).default({ failures: 0, trialAt: 0 });

/** Steps whose skill had no failure when they began, so that their success has nothing to reset. */
const wasHealthy = new WeakSet<GateStep>();

/** An edit to the skill starts afresh. */
const healthOf = ({ deps }: GateStep, { frozen }: Pick<Cleared, 'frozen'>) =>
  new SharedValue(deps.store, `health:${frozen.skill}:${frozen.revision.slice(0, 16)}`, Health, 7 * 86_400_000);

/** Turns a call away from a skill that keeps failing, except for one trial a minute. */
export async function checkHealth(step: GateStep, cleared: Pick<Cleared, 'skill' | 'frozen'>): Promise<void> {
  const { name, manifest } = cleared.skill;
  const isUnderWay = step.hasAttempts || step.questions.length > 0;
  if (cleared.skill.makesSteps || manifest.breaker === false || isUnderWay) return;
  const now = step.now();
  let isTrial = false;
  const { failures, trialAt } = await healthOf(step, cleared).change((health) => {
    isTrial = health.failures >= FAILURES_IN_A_ROW && now >= health.trialAt;
    return isTrial ? { ...health, trialAt: now + TRIAL_EVERY_MS } : health;
  });
  if (failures === 0) wasHealthy.add(step);
  if (failures < FAILURES_IN_A_ROW || isTrial) return;
  const stop = new Stop(
    'failed',
    line`${name} has failed ${`${failures}`} times in a row, so I am leaving it alone until ${{ time: trialAt }}. To try it now, call !${name}.`,
  );
  stop.outcome.error = { kind: 'unavailable', message: `${name} is out of service.` };
  throw stop;
}

/** Counts how an attempt ended; with no outcome it is in doubt. Resolves to what the person is told of a change. */
export async function recordHealth(step: GateStep, cleared: Cleared, outcome: Outcome | undefined): Promise<string[]> {
  const { deps } = step;
  const { name, manifest } = cleared.skill;
  const isFault = !outcome || (outcome.status === 'failed' && OWN_FAULTS.includes(outcome.error?.kind ?? 'error'));
  const recovers = outcome && succeeded(outcome) && !wasHealthy.has(step);
  if (manifest.breaker === false || step.cancelled.aborted || !(isFault || recovers)) return [];
  let before = 0;
  const { failures } = await healthOf(step, cleared)
    .change((health) => {
      before = health.failures;
      return isFault || before > 0
        ? { failures: isFault ? before + 1 : 0, trialAt: step.now() + TRIAL_EVERY_MS }
        : health;
    })
    // The result matters more than the count.
    .catch(() => ({ failures: before }));
  if (failures === 0 && before >= FAILURES_IN_A_ROW) return [`${name} works again, and is back in routing.`];
  if (failures !== FAILURES_IN_A_ROW || before === failures) return [];
  const news = `${name} has failed ${failures} times in a row, so it is out of routing until a trial succeeds.`;
  deps.log.warn(news);
  await deps.hooks.notifyAdmins([news]).catch((error) => deps.log.warn(`The admins were not told: ${reasonOf(error)}`));
  return [news];
}
