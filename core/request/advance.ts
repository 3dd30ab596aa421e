import { reasonOf } from '../errors.ts';
import type { Runtime } from '../runtime.ts';
import type { Message } from '../surface.ts';
import { reflectOn } from './afterwards.ts';
import { handle } from './handle.ts';
import { LEASE_MS, Lease, LeaseLost } from './lease.ts';
import { publish, showActivity } from './posts/activity.ts';
import { deliver } from './posts/deliver.ts';
import { type Outcome, openQuestions, type Request } from './record.ts';
import { MAX_SETBACKS, Step, Stop, Waiting } from './step.ts';
import { attentionAt, damaged, InvalidRecord, indexes, read, type Snapshot, update, wake } from './storage.ts';

const FIRST_RETRY_MS = 500;

/** Takes a request as far as it can go without a person. Harmless to call twice, or from two processes at once. */
export async function advance(runtime: Runtime, key: string, work = handle): Promise<void> {
  const snapshot = await read(runtime, key);
  if (snapshot) await advanceFrom(runtime, snapshot, work);
}

export async function advanceFrom(runtime: Runtime, snapshot: Snapshot, work = handle): Promise<void> {
  if (snapshot.request.outcome && attentionAt(snapshot.request) === undefined) return;
  if (await mustQueue(runtime, snapshot)) return;
  const lease = await Lease.take(runtime, snapshot);
  if (lease) await advanceUnder(lease, work);
}

export async function advanceUnder(lease: Lease, work = handle): Promise<void> {
  const { runtime, stored: snapshot } = lease;
  try {
    // Cards show who decided before the work starts, since the work may be long.
    await deliver(lease);
    const retryAt = lease.request.outcome ? undefined : await showActivity(lease, enter(lease, work));
    if (retryAt === undefined) publish(lease, undefined);
    await deliver(lease);
    await lease.release((draft) => {
      draft.inLine &&= retryAt !== undefined || draft.message.surface in draft.outages;
      const outages = Object.values(draft.outages).map((outage) => outage.retryAt);
      draft.dueAt = earliest([draft.dueAt, retryAt, ...outages, ...timers(draft, lease.takenAt)]);
    });
  } catch (error) {
    if (error instanceof LeaseLost) return;
    if (!(error instanceof InvalidRecord)) throw error;
    // Another try would only come to the same record.
    runtime.log.error({ request_id: lease.request.message.id }, error.message);
    lease.discardNotes();
    await lease.release((draft) => {
      end(draft, draft.outcome ?? damaged(draft.message));
      draft.dueAt = runtime.now();
    });
  } finally {
    lease.drop();
  }
  if (!snapshot.request.outcome) reflectOn(runtime, lease.stored.request);
  await wakeSuccessors(runtime, lease.stored, snapshot.request.inLine);
}

/** Runs the request from the top. Resolves to a time for another try, if something broke or was busy. */
async function enter(lease: Lease, work: typeof handle): Promise<number | undefined> {
  const { runtime } = lease;
  const finish = (outcome: Outcome) => lease.note((draft) => end(draft, outcome));
  try {
    const top = new Step(lease);
    finish(await work(top).finally(() => top.drain()));
  } catch (error) {
    if (error instanceof LeaseLost || error instanceof InvalidRecord) throw error;
    if (error instanceof Stop) return void finish(error.outcome);
    const setbacks = error instanceof Waiting ? 0 : lease.request.setbacks + 1;
    lease.note((draft) => Object.assign(draft, { setbacks }));
    if (setbacks === 0) return lease.retryAt;
    const { id } = lease.request.message;
    runtime.log.error({ request_id: id, err: error }, 'A request hit an error');
    if (setbacks <= MAX_SETBACKS + 1) return runtime.now() + FIRST_RETRY_MS * 2 ** (setbacks - 1);
    finish({ status: 'failed', reply: [`I kept failing at this, and cannot tell how far it got (request ${id}).`] });
  }
  return undefined;
}

function end(draft: Request, outcome: Outcome): void {
  draft.outcome = outcome;
  for (const question of openQuestions(draft)) question.state = 'withdrawn';
}

/** A thread's requests start in arrival order. The one ahead wakes the next; the due time is only a safety net. */
async function mustQueue(runtime: Runtime, snapshot: Snapshot): Promise<boolean> {
  const { inLine, cancelledBy, lease, message, dueAt = 0 } = snapshot.request;
  if (!inLine || cancelledBy || lease) return false;
  const [first = snapshot.key] = await runtime.store.range(indexes.line(message), { limit: 1 });
  if (first === snapshot.key) return false;
  if (dueAt > runtime.now()) return true;
  if (snapshot.version === 1) nod(runtime, message);
  await update(runtime, snapshot, (draft) => {
    if (draft.inLine && !draft.lease && !draft.cancelledBy) draft.dueAt = runtime.now() + LEASE_MS;
  });
  return true;
}

/** A post would stand before the answers that are still to come, so the sign of life is not one. */
function nod({ surface, log }: Runtime, message: Message): void {
  surface(message.surface)
    .nod(message)
    .catch((error) => log.debug(`A waiting message got no sign of life: ${reasonOf(error)}`));
}

async function wakeSuccessors(runtime: Runtime, stored: Snapshot, wasInLine: boolean): Promise<void> {
  const { message, inLine, dueAt } = stored.request;
  if (dueAt !== undefined && dueAt <= runtime.now()) wake(runtime, stored, { urgent: true });
  if (inLine || !wasInLine) return;
  const [next] = await runtime.store.range(indexes.line(message), { limit: 1 });
  if (next) runtime.enqueue(message.surface, { id: `${next}-after-${stored.key}`, key: next });
}

/** The moments at which open questions change by themselves, unless this turn began after them. */
function timers(request: Request, since: number): (number | undefined)[] {
  return openQuestions(request)
    .flatMap((question) => [question.expiresAt, question.later?.at])
    .filter((at) => at !== undefined && at > since);
}

function earliest(times: (number | undefined)[]): number | undefined {
  const known = times.filter((time) => time !== undefined);
  return known.length > 0 ? Math.min(...known) : undefined;
}
