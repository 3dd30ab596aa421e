import type { Logger } from 'pino';
import { reasonOf } from './errors.ts';

/** Work that nobody waits for. A failure is logged, and `close` aborts what is running. */
export class Background {
  readonly #log: Logger;
  readonly #running = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();

  constructor(log: Logger) {
    this.#log = log;
  }

  start(work: (signal: AbortSignal) => Promise<unknown>): void {
    if (this.#closing.signal.aborted) return;
    const running = work(this.#closing.signal)
      .catch((error) => this.#log.debug(`Background work failed: ${reasonOf(error)}`))
      .finally(() => this.#running.delete(running));
    this.#running.add(running);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all(this.#running);
  }
}
