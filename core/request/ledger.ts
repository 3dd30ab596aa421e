import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import { line } from '../content.ts';
import { approvalOf } from '../policy/rules.ts';
import { type Result, resultOfError } from '../skill/result.ts';
import { shown } from './approval.ts';
import { audienceFor } from './audience.ts';
import type { Cleared } from './authorize.ts';
import { conclude, start } from './execute.ts';
import { Interrupted } from './invoke.ts';
import { LeaseLost } from './lease.ts';
import { ask } from './question.ts';
import type { Attempt, Frozen, Outcome } from './record.ts';
import { type Step, succeeded } from './step.ts';
import { type Edit, InvalidRecord, update, wake } from './storage.ts';

const IDEMPOTENT_ATTEMPTS = 3;
const IDEMPOTENT_PAUSE_MS = 250;
/** About an hour: a result is worth holding on to through an outage of the store. */
const RECORD_RETRIES = { retries: 720, minTimeout: 100, maxTimeout: 5000, unref: true };

/** A success settles the step. A failure does so only if no other attempt may have taken effect. */
function settled(attempts: Attempt[]): Outcome | undefined {
  const outcomes = attempts.flatMap((each) => each.outcome ?? []);
  return outcomes.findLast(succeeded) ?? (outcomes.length === attempts.length ? outcomes.at(-1) : undefined);
}

/** What the ledger knows of this step. Undefined means that an attempt may start; any doubt is put to a person. */
export async function consultLedger(step: Step): Promise<Outcome | undefined> {
  const { attempts, frozen } = step.record;
  const known = settled(attempts);
  const index = attempts.findLastIndex((each) => !each.outcome);
  const open = attempts[index];
  if (known || !open || !frozen) return known;

  const doubt = open.doubt ?? 'The bot stopped while it ran.';
  if (!open.doubt) await record(step, index, { doubt });
  if (frozen.idempotent && attempts.length < IDEMPOTENT_ATTEMPTS && !step.lease.request.cancelledBy) {
    await sleep(IDEMPOTENT_PAUSE_MS * attempts.length);
    return undefined;
  }
  return askWhatHappened(step, frozen, { ...open, doubt });
}

async function askWhatHappened(step: Step, frozen: Frozen, attempt: Attempt): Promise<Outcome | undefined> {
  // Where no approval was needed, the requester's word was enough to run it, and is enough now.
  const deciders = frozen.approval ?? approvalOf({ by: [step.message.user, 'admin'] });
  const { unseen: _, ...audience } = await audienceFor(step, [frozen.skill], deciders);
  const { last } = await ask(step, {
    ...audience,
    topic: `attempt${step.record.attempts.length}`,
    kind: 'unknown',
    body: [
      line`It is unknown whether ${{ strong: frozen.skill }} happened for ${{ person: step.message.user }}.`,
      `${attempt.doubt} It may have gone through, so I will not repeat it by myself.`,
      ...(step.record.attempts.at(-1)?.outcome?.reply ?? []),
      ...shown(frozen),
    ],
    options: ['happened', 'leave'],
    later: { option: 'again', at: attempt.deadline },
  });
  const who = { person: last.user };
  if (last.value === 'again') return undefined;
  if (last.value === 'happened')
    return { status: 'done', reply: [line`${who} confirmed that ${frozen.skill} happened.`] };
  return { status: 'cancelled', reply: [line`${who} left it as it is. Whether ${frozen.skill} happened is unknown.`] };
}

/** Stores "started", runs the action, and stores how it ended or that this is in doubt. */
export async function attempt(step: Step, cleared: Cleared): Promise<void> {
  const { runtime, lease, path } = step;
  const { skill, frozen } = cleared;
  const deadline = runtime.now() + skill.timeoutMs;
  const index = await lease.save((draft, audit) => {
    const attempts = draft.steps[path]?.attempts;
    if (!attempts) throw new Error(`Step ${path} has no record`);
    // A late result may have come in since the ledger was consulted.
    if (settled(attempts)) return undefined;
    step.stopIfCalledOff(draft);
    // The audit record is for ever, and people's notes and reminders are their own.
    const { memory, schedules } = skill.manifest.access ?? {};
    audit({
      event: 'started',
      skill: skill.name,
      step: path,
      detail: memory || schedules ? '' : frozen.preview,
      approved_by: frozen.approval ? step.record.approved?.by : undefined,
    });
    return attempts.push({ startedAt: runtime.now(), deadline }) - 1;
  });
  if (index === undefined) return;
  // A worker that was frozen past the deadline may have been replaced by "Run again".
  if (runtime.now() >= deadline) return record(step, index, { doubt: 'The bot stalled as it was about to run.' });

  const ending = (result: Result): Ending =>
    result.status === 'failed' && (result.error?.kind === 'unknown' || result.error?.kind === 'timeout')
      ? { doubt: runtime.secrets.mask(result.error.message) }
      : { outcome: conclude(step, cleared, result) };
  const { inTime, atLast, resultOf } = start(step, cleared);
  const first = await inTime.then(resultOf, (error) => (error instanceof Interrupted ? error : resultOfError(error)));
  if (!(first instanceof Interrupted)) return record(step, index, ending(first));

  // Only a return counts as a late result. A late exception is likely the abort itself.
  const recordLate = (returned: unknown) =>
    recordUnleased(step, index, ending(resultOf(returned))).catch((err) =>
      runtime.log.error({ request_id: step.message.id, err }, 'A late result could not be stored'),
    );
  await record(step, index, { doubt: first.message }).finally(() => void atLast.then(recordLate, () => {}));
}

type Ending = { doubt: string } | { outcome: Outcome };

async function record(step: Step, index: number, ending: Ending): Promise<void> {
  const shouldRetry = ({ error }: { error: Error }) => !(error instanceof LeaseLost || error instanceof InvalidRecord);
  try {
    await pRetry(() => step.lease.save(entryFor(step, index, ending)), { ...RECORD_RETRIES, shouldRetry });
  } catch (error) {
    if (error instanceof LeaseLost) await recordUnleased(step, index, ending);
    throw error;
  }
}

/** What became of an effect is recorded by whoever knows it, however late. */
async function recordUnleased(step: Step, index: number, ending: Ending): Promise<void> {
  const { runtime, lease } = step;
  const edit: Edit = (draft, audit) => {
    entryFor(step, index, ending)(draft, audit);
    draft.dueAt = runtime.now();
  };
  const [stored] = await pRetry(() => update(runtime, lease.stored, edit), RECORD_RETRIES);
  wake(runtime, stored, { urgent: true });
}

function entryFor({ path }: Step, index: number, ending: Ending): Edit {
  return (draft, audit) => {
    const { attempts = [], frozen } = draft.steps[path] ?? {};
    const entry = attempts[index];
    if (!entry || entry.outcome) return;
    Object.assign(entry, ending);
    if ('doubt' in ending) audit({ event: 'in_doubt', skill: frozen?.skill, step: path, detail: ending.doubt });
    else audit({ event: 'ended', skill: frozen?.skill, step: path, detail: ending.outcome.status });
  };
}
