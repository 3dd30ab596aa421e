import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { reasonOf } from '../base/errors.ts';
import type { Store, Write } from '../storage/store.ts';
import { Arrivals } from './arrivals.ts';
import { claim, Lease, LeaseLost, type LeaseTerms } from './lease.ts';
import { attentionAt, type Definition, type Durable, type Edit, isOver, openQuestions } from './record.ts';
import { keyOf, lineIndex, Records, type Stored } from './records.ts';
import { type Handler, takeTurn } from './turn.ts';
import { Worker, type WorkerOptions } from './worker.ts';

const POLL_MS = 25;
const MAX_POLL_MS = 250;

export interface EngineOptions<R extends Durable, Event> extends LeaseTerms {
  store: Store;
  log: Logger;
  definition: Definition<R, Event>;
  handler: Handler<R, Event>;
  /** The queues that some process takes jobs from. */
  queues: string[];
}

/** Durable execution: a request is stored, and then advanced by one worker at a time until it waits or ends. */
export class Engine<R extends Durable, Event> extends Records<R, Event> {
  readonly #options: EngineOptions<R, Event>;
  readonly #arrivals: Arrivals;
  readonly #workers = new Map<string, Worker>();
  /** By key, the turns that this process is taking. */
  readonly #turns = new Map<string, Promise<void>>();
  readonly #settling = new Set<Promise<unknown>>();
  #isClosed = false;

  constructor(options: EngineOptions<R, Event>) {
    super(options.store, options.definition);
    this.#options = options;
    this.#arrivals = new Arrivals(options.store, options.now);
  }

  now(): number {
    return this.#options.now();
  }

  /** How many in an index of due times are running, or about to. */
  countActive(index: string): Promise<number> {
    return this.store.count(index, { to: this.now() + this.#options.leaseMs });
  }

  /** Stores a request at the end of its line, with the changes that `admit` makes. False for a copy of an earlier one. */
  receive(request: R, admit: () => Promise<Partial<R>> = async () => ({})): Promise<boolean> {
    const { lineOf, queueOf, idOf } = this.definition;
    const line = lineOf(request);
    return this.#arrivals.inOrder(line, async () => {
      for (;;) {
        const [{ receivedAt, isFirst, write }, admitted] = await Promise.all([this.#arrivals.nextPlace(line), admit()]);
        const placed = { ...request, ...admitted, receivedAt };
        // Most requests can start at once in this process. Storing the lease with them saves a commit and a job.
        const worker = isFirst ? this.#workerWithRoom(queueOf(request)) : undefined;
        if (worker) claim(placed, this.#options);
        const stored = await this.create(placed, [write]);
        if (stored && worker) void worker.hold(stored.key, this.#takeTurn(stored));
        else if (stored) this.wake(stored, { urgent: !placed.inLine });
        if (stored || (await this.store.get(keyOf(idOf(request))))) return Boolean(stored);
      }
    });
  }

  /** Stores a request that waits for no other, in one commit with `along`. False if that fails, or it exists. */
  async start(request: R, along: Write[] = []): Promise<boolean> {
    const stored = await this.create({ ...request, inLine: false, receivedAt: this.#arrivals.stamp() }, along);
    if (stored) this.wake(stored);
    return Boolean(stored);
  }

  /** Changes a request from outside. If the edit gives it a due time, it is taken up before others. */
  async interrupt<T>(known: Stored<R>, edit: Edit<R, Event, T>): Promise<[Stored<R>, T]> {
    const [stored, result] = await this.update(known, edit);
    this.#wakeIfDue(stored);
    return [stored, result];
  }

  /** Starts or enqueues a request. If that fails, the sweep finds it. */
  wake(stored: Stored<R>, { urgent = false } = {}): void {
    const { key, version, request } = stored;
    const queue = this.definition.queueOf(request);
    const worker = this.#workerWithRoom(queue);
    if (worker) return void worker.hold(key, this.#advance(stored));
    if (!this.#options.queues.includes(queue)) return;
    this.store
      .queue(queue)
      .add({ id: `${key}-${version}`, key, urgent })
      .catch((error) => this.#options.log.debug(`A job was left to the sweep: ${reasonOf(error)}`));
  }

  /** Makes a delayed request due now. False if it is over, or waits for a person. */
  async resume(key: string): Promise<boolean> {
    const known = await this.read(key);
    if (!known || known.request.outcome !== undefined || isSettled(known.request, this.now())) return false;
    await this.interrupt(known, (draft) => {
      draft.dueAt = this.now();
    });
    return true;
  }

  /** Takes a request as far as it can go without a person. Harmless to call twice, or from two processes at once. */
  async advance(key: string): Promise<void> {
    const stored = await this.read(key);
    if (stored) await this.#advance(stored);
  }

  /** Resolves once the request has ended or needs a person. It does the work itself where no worker does. */
  settle(key: string): Promise<R | undefined> {
    const settling = this.#settle(key).finally(() => this.#settling.delete(settling));
    this.#settling.add(settling);
    return settling;
  }

  /** Resolves once the request has ended or needs a person, or else after this time. It leaves the work to the workers. */
  async watch(key: string, withinMs: number): Promise<R | undefined> {
    const timeUp = new AbortController();
    const limit = sleep(withinMs, undefined, { signal: timeUp.signal }).then(
      () => timeUp.abort(),
      () => {},
    );
    try {
      for (let pause = POLL_MS; ; pause = Math.min(pause * 1.5, MAX_POLL_MS)) {
        await Promise.race([this.#turns.get(key)?.catch(() => {}), limit]);
        const request = (await this.read(key))?.request;
        const isThere = request && (request.outcome !== undefined || openQuestions(request).length > 0);
        if (!request || isThere || timeUp.signal.aborted || this.#isClosed) return request;
        await Promise.race([sleep(pause), limit]);
      }
    } finally {
      timeUp.abort();
    }
  }

  /** Begins no further turn for `settle`, and waits for the turns that have begun. */
  async close(): Promise<void> {
    this.#isClosed = true;
    while (this.#settling.size + this.#turns.size > 0)
      await Promise.allSettled([...this.#settling, ...this.#turns.values()]);
  }

  async #settle(key: string): Promise<R | undefined> {
    for (;;) {
      await this.#turns.get(key)?.catch(() => {});
      const stored = await this.read(key);
      if (!stored || isSettled(stored.request, this.#options.now())) return stored?.request;
      if (this.#isClosed)
        throw new Error('The bot was closed first. The request is stored, and goes on at the next start.');
      // The process behind an earlier request of the line may have died.
      const next = (await this.#firstInLine(stored)) ?? stored;
      const hasWaitedInLine = next.request.inLine && !next.request.lease && next.request.workedMs === undefined;
      const isDue = hasWaitedInLine || (attentionAt(next.request) ?? 0) <= this.#options.now();
      await (isDue && !this.#turns.has(next.key) ? this.#advance(next) : sleep(POLL_MS));
    }
  }

  /** Advances a queue's requests until the returned function is called, which waits for the running ones. */
  work(queue: string, options: Pick<WorkerOptions, 'slots' | 'periodicTasks'>): () => Promise<void> {
    const worker = new Worker({ ...this.#options, ...options, queue, advance: (key) => this.advance(key) });
    this.#workers.set(queue, worker);
    return () => {
      this.#workers.delete(queue);
      return worker.stop();
    };
  }

  async #advance(stored: Stored<R>): Promise<void> {
    // After a stall its lease may have run out, but a turn that this process is taking is not a dead one's.
    if (stored.request.lease && this.#turns.has(stored.key)) return;
    if (isOver(stored.request) || (await this.#waitsInLine(stored))) return;
    try {
      const [claimed] = await this.update(stored, (draft) => claim(draft, this.#options));
      await this.#takeTurn(claimed);
    } catch (error) {
      if (!(error instanceof LeaseLost)) throw error;
    }
  }

  #takeTurn(claimed: Stored<R>): Promise<void> {
    const lease = new Lease(claimed, this, this.#options, (stored) => this.#wakeIfDue(stored));
    const turn = takeTurn(lease, this.#options)
      .then(async (isReleased) => {
        if (!isReleased) return;
        this.#wakeIfDue(lease.stored);
        const next = claimed.request.inLine && !lease.request.inLine ? await this.#headOfLine(lease.stored) : undefined;
        if (next) this.wake(next);
      })
      .finally(() => this.#turns.get(claimed.key) === turn && this.#turns.delete(claimed.key));
    this.#turns.set(claimed.key, turn);
    return turn;
  }

  /** Each request wakes the next in its line. The due time is only a fallback. */
  async #waitsInLine(stored: Stored<R>): Promise<boolean> {
    const { now, leaseMs, handler } = this.#options;
    if (!(await this.#firstInLine(stored))) return false;
    if ((stored.request.dueAt ?? 0) > now()) return true;
    if (stored.version === 1) handler.onQueued(stored.request);
    await this.update(stored, (draft) => {
      if (draft.inLine && !draft.lease && !draft.cancelledBy) draft.dueAt = now() + leaseMs;
    });
    return true;
  }

  /** The request that this one has to wait for, if any. */
  async #firstInLine(stored: Stored<R>): Promise<Stored<R> | undefined> {
    const { inLine, cancelledBy, lease } = stored.request;
    return inLine && !cancelledBy && !lease ? this.#headOfLine(stored) : undefined;
  }

  async #headOfLine({ key, request }: Stored<R>): Promise<Stored<R> | undefined> {
    const [first = key] = await this.store.range(lineIndex(this.definition.lineOf(request)), { limit: 1 });
    return first === key ? undefined : this.read(first);
  }

  #wakeIfDue(stored: Stored<R>): void {
    if ((stored.request.dueAt ?? Number.POSITIVE_INFINITY) <= this.#options.now()) this.wake(stored, { urgent: true });
  }

  #workerWithRoom(queue: string): Worker | undefined {
    const worker = this.#workers.get(queue);
    return worker?.hasRoom ? worker : undefined;
  }
}

/** Whether the request has ended or needs a person, with nothing left to do by itself. */
export function isSettled(request: Durable, now: number): boolean {
  const isResting = !request.lease && !request.inLine && (request.dueAt ?? Number.POSITIVE_INFINITY) > now;
  return isResting && (request.outcome !== undefined || openQuestions(request).length > 0);
}
