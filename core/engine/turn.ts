import type { Logger } from 'pino';
import { type Lease, LeaseLost } from './lease.ts';
import { type Definition, type Durable, end, openQuestions } from './record.ts';
import { InvalidRecord } from './rows.ts';
import { MAX_SETBACKS, type Turn, Waiting } from './step.ts';

const FIRST_RETRY_MS = 500;

/** The work that the engine makes durable. */
export interface Handler<R extends Durable, Event> {
  /** Runs the request from the top, to its outcome or until a step throws `Waiting`. */
  run(turn: Turn<R, Event>): Promise<R['outcome']>;
  /** Shows the request's state before, while and after `run` runs. It is also called once the request has ended. */
  present(turn: Turn<R, Event>, run: (() => Promise<void>) | undefined): Promise<void>;
  /** It has to wait for an earlier request of its line. */
  onQueued(request: R): void;
  /** A turn is over and stored. */
  onReleased(request: R, hasJustEnded: boolean): void;
}

interface Parts<R extends Durable, Event> {
  definition: Definition<R, Event>;
  handler: Handler<R, Event>;
  log: Logger;
}

/** One turn under a lease. Resolves to false if the lease was lost. */
export async function takeTurn<R extends Durable, Event>(
  lease: Lease<R, Event>,
  parts: Parts<R, Event>,
): Promise<boolean> {
  const { definition, handler, log } = parts;
  const hadEnded = lease.request.outcome !== undefined;
  try {
    try {
      await handler.present(lease, hadEnded ? undefined : () => enter(lease, parts));
      await lease.release((draft) => {
        draft.inLine &&= lease.retries.some(({ holdsLine }) => holdsLine);
        draft.dueAt = earliest([draft.dueAt, ...lease.retries.map(({ at }) => at), ...timers(draft, lease.takenAt)]);
      });
    } catch (error) {
      if (!(error instanceof InvalidRecord)) throw error;
      // A retry would produce the same invalid record.
      log.error({ request_id: definition.idOf(lease.request) }, error.message);
      lease.discardStaged();
      await lease.release((draft) => {
        end(draft, draft.outcome ?? definition.abandoned(draft));
        Object.assign(draft, { inLine: false, dueAt: hadEnded ? undefined : lease.now() });
      });
    }
  } catch (error) {
    if (error instanceof LeaseLost) return false;
    throw error;
  } finally {
    lease.drop();
  }
  handler.onReleased(lease.request, !hadEnded && lease.request.outcome !== undefined);
  return true;
}

async function enter<R extends Durable, Event>(lease: Lease<R, Event>, parts: Parts<R, Event>): Promise<void> {
  const { definition, handler, log } = parts;
  try {
    // One branch may unwind while another is in mid-effect.
    const outcome = await handler.run(lease).finally(async () => {
      while (lease.begun.length > 0) await Promise.allSettled(lease.begun.splice(0));
    });
    // A branch that asked to be retried has ended with the rest.
    lease.retries.length = 0;
    lease.stage((draft) => end(draft, outcome));
  } catch (error) {
    if (error instanceof LeaseLost || error instanceof InvalidRecord) throw error;
    const setbacks = error instanceof Waiting ? 0 : lease.request.setbacks + 1;
    lease.stage((draft) => void Object.assign(draft, { setbacks }));
    if (setbacks === 0) return;

    log.error({ request_id: definition.idOf(lease.request), err: error }, 'A request hit an error');
    if (setbacks > MAX_SETBACKS + 1) lease.stage((draft) => end(draft, definition.abandoned(draft)));
    else lease.retries.push({ at: lease.now() + FIRST_RETRY_MS * 2 ** (setbacks - 1), holdsLine: true });
  }
}

/** The moments at which open questions change by themselves, unless this turn began after them. */
function timers(request: Durable, since: number): (number | undefined)[] {
  return openQuestions(request)
    .flatMap((question) => [question.expiresAt, question.remindAt, question.later?.at])
    .filter((at) => at !== undefined && at > since);
}

function earliest(times: (number | undefined)[]): number | undefined {
  const known = times.filter((time) => time !== undefined);
  return known.length > 0 ? Math.min(...known) : undefined;
}
