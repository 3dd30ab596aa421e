import type { Logger } from 'pino';
import { reasonOf } from '../base/errors.ts';
import type { Store } from '../storage/store.ts';
import { dueIndex } from './records.ts';

const SWEEP_EVERY_MS = 250;
const SWEEP_BATCH = 200;

export interface WorkerOptions {
  store: Store;
  log: Logger;
  now(): number;
  queue: string;
  /** How many requests it advances at once. */
  slots: number;
  /** Done at every sweep. */
  periodicTasks: (() => Promise<unknown>)[];
  advance(key: string): Promise<void>;
}

/** Takes one queue's jobs. Its sweep is the only timer: it finds expiries, retries, lost jobs and dead workers. */
export class Worker {
  readonly #options: WorkerOptions;
  readonly #running = new Set<Promise<void>>();
  readonly #stopTaking: () => Promise<void>;
  readonly #timer: NodeJS.Timeout;
  #sweeping: Promise<void> | undefined;
  #lastError = '';

  constructor(options: WorkerOptions) {
    const { store, queue, slots, advance } = options;
    this.#options = options;
    this.#stopTaking = store.queue(queue).work(slots, (key) => this.hold(key, advance(key)));
    this.#timer = setInterval(() => {
      this.#sweeping ??= this.#sweep();
    }, SWEEP_EVERY_MS);
  }

  get hasRoom(): boolean {
    return this.#running.size < this.#options.slots;
  }

  /** Counts the work against the slots, and waits for it at `stop`. */
  hold(key: string, work: Promise<void>): Promise<void> {
    const held = work
      .catch((error) => this.#options.log.warn({ key }, `A request will be taken up again: ${reasonOf(error)}`))
      .finally(() => this.#running.delete(held));
    this.#running.add(held);
    return held;
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    await Promise.all([this.#sweeping, this.#stopTaking()]);
    await Promise.all(this.#running);
  }

  async #sweep(): Promise<void> {
    const { log, periodicTasks } = this.#options;
    const results = await Promise.allSettled([this.#enqueueDue(), ...periodicTasks.map((task) => task())]);
    const error = results.flatMap((each) => (each.status === 'rejected' ? reasonOf(each.reason) : [])).at(-1) ?? '';
    if (error && error !== this.#lastError) log.warn(`The sweep failed: ${error}`);
    this.#lastError = error;
    this.#sweeping = undefined;
  }

  async #enqueueDue(): Promise<void> {
    const { store, queue, now } = this.#options;
    const keys = await store.range(dueIndex(queue), { to: now() - SWEEP_EVERY_MS, limit: SWEEP_BATCH });
    await Promise.all(keys.map((key) => store.queue(queue).add({ id: `${key}-due`, key })));
  }
}
