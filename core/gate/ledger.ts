import { setTimeout as sleep } from 'node:timers/promises';
import { line } from '../base/content.ts';
import type { Edit } from '../engine/record.ts';
import { approvalOf } from '../policy/rules.ts';
import type { AuditEvent } from '../request/audit.ts';
import { type Attempt, captionFor, type Frozen, type Outcome, type Request, succeeded } from '../request/record.ts';
import { type Result, resultOfError } from '../skill/result.ts';
import { shown } from './approval.ts';
import { audienceFor } from './audience.ts';
import { Interrupted } from './context/invoke.ts';
import type { Cleared, GateStep } from './deps.ts';
import { conclude, start } from './execute.ts';

const IDEMPOTENT_ATTEMPTS = 3;
const IDEMPOTENT_PAUSE_MS = 250;

/** A success settles the step. A failure does so only if no other attempt may have taken effect. */
function settled(attempts: Attempt[]): Outcome | undefined {
  const outcomes = attempts.flatMap((each) => each.outcome ?? []);
  return outcomes.findLast(succeeded) ?? (outcomes.length === attempts.length ? outcomes.at(-1) : undefined);
}

/** What the ledger knows of this step. Undefined means that an attempt may start; any doubt is put to a person. */
export async function consultLedger(step: GateStep): Promise<Outcome | undefined> {
  const { attempts, frozen } = step.record;
  const known = settled(attempts);
  const index = attempts.findLastIndex((each) => !each.outcome);
  const open = attempts[index];
  if (known || !open || !frozen) return known;

  const doubt = open.doubt ?? 'The bot stopped while it ran.';
  if (!open.doubt) await record(step, index, { doubt });
  if (frozen.idempotent && attempts.length < IDEMPOTENT_ATTEMPTS && !step.request.cancelledBy) {
    await sleep(IDEMPOTENT_PAUSE_MS * attempts.length);
    return undefined;
  }
  return askWhatHappened(step, frozen, { ...open, doubt });
}

async function askWhatHappened(step: GateStep, frozen: Frozen, attempt: Attempt): Promise<Outcome | undefined> {
  // Where no approval was needed, the requester alone could run it, and can decide now.
  const deciders = frozen.approval ?? approvalOf({ by: [step.origin.user, 'admin'] });
  const { unseen: _, ...audience } = await audienceFor(step, [frozen.skill], deciders);
  const { last } = await step.ask({
    ...audience,
    topic: `attempt${step.record.attempts.length}`,
    kind: 'unknown',
    title: captionFor(frozen),
    body: [
      line`It is unknown whether ${{ strong: captionFor(frozen) }} happened for ${{ person: step.origin.user }}.`,
      `${attempt.doubt} It may have gone through, so I will not repeat it by myself.`,
      ...(step.record.attempts.at(-1)?.outcome?.reply ?? []),
      ...shown(frozen, ['It was a call of']).slice(1),
    ],
    options: ['happened', 'leave'],
    later: { option: 'again', at: attempt.deadline },
  });
  const who = { person: last.user };
  if (last.value === 'again') return undefined;
  if (last.value === 'happened')
    return { status: 'done', reply: [line`${who} confirmed that “${captionFor(frozen)}” happened.`] };
  return {
    status: 'cancelled',
    reply: [line`${who} left it as it is. Whether “${captionFor(frozen)}” happened is unknown.`],
  };
}

/** Stores "started", runs the action, and stores how it ended or that this is in doubt. */
export async function attempt(step: GateStep, cleared: Cleared): Promise<void> {
  const { deps, path } = step;
  const { skill, frozen } = cleared;
  const deadline = step.now() + skill.timeoutMs;
  const index = await step.saveBeforeActing((draft, audit) => {
    const attempts = draft.steps[path]?.attempts;
    if (!attempts) throw new Error(`Step ${path} has no record`);
    // A late result may have come in since the ledger was consulted.
    if (settled(attempts)) return undefined;
    step.stopIfCancelled(draft);
    // The audit record is kept for good, so it leaves out personal notes and reminders.
    const { memory, schedules } = skill.manifest.access ?? {};
    audit({
      event: 'started',
      skill: skill.name,
      step: path,
      ...(memory || schedules ? { detail: '' } : { detail: frozen.preview, title: captionFor(frozen) }),
      edited_by: frozen.edit?.author,
      approved_by: frozen.approval ? step.record.approved?.by : undefined,
    });
    return attempts.push({ startedAt: step.now(), deadline }) - 1;
  });
  if (index === undefined) return;
  // A worker that was frozen past the deadline may have been replaced by "Run again".
  if (step.now() >= deadline) return record(step, index, { doubt: 'The bot stalled as it was about to run.' });

  const ending = (result: Result): Ending =>
    result.status === 'failed' && (result.error?.kind === 'unknown' || result.error?.kind === 'timeout')
      ? { doubt: deps.secrets.mask(result.error.message) }
      : { outcome: conclude(step, cleared, result) };
  const { inTime, atLast, resultOf } = start(step, cleared);
  const first = await inTime.then(resultOf, (error) => (error instanceof Interrupted ? error : resultOfError(error)));
  if (!(first instanceof Interrupted)) return record(step, index, ending(first));

  // Only a return counts as a late result. A late exception is likely the abort itself.
  const recordLate = (returned: unknown) =>
    step
      .saveLateFact(entryFor(step, index, ending(resultOf(returned))))
      .catch((err) => deps.log.error({ request_id: step.origin.id, err }, 'A late result could not be stored'));
  await record(step, index, { doubt: first.message }).finally(() => void atLast.then(recordLate, () => {}));
}

type Ending = { doubt: string } | { outcome: Outcome };

const record = (step: GateStep, index: number, ending: Ending) => step.saveWithRetry(entryFor(step, index, ending));

function entryFor({ path }: GateStep, index: number, ending: Ending): Edit<Request, AuditEvent> {
  return (draft, audit) => {
    const { attempts = [], frozen } = draft.steps[path] ?? {};
    const entry = attempts[index];
    if (!entry || entry.outcome) return;
    Object.assign(entry, ending);
    if ('doubt' in ending) audit({ event: 'in_doubt', skill: frozen?.skill, step: path, detail: ending.doubt });
    else audit({ event: 'ended', skill: frozen?.skill, step: path, detail: ending.outcome.status });
  };
}
