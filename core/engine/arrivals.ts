import type { Store, Write } from '../storage/store.ts';
import { lineIndex } from './records.ts';

/** Order is kept across a step of the clock, or a difference between clocks, up to this size. */
const MAX_SKEW_MS = 3_600_000;
const TICK_MS = 1 / 1024;

export interface Place {
  receivedAt: number;
  /** Nothing in the line is ahead of it. */
  isFirst: boolean;
  /** Commit this with the request. It fails if another process has given out a place in this line meanwhile. */
  write: Write;
}

/** Gives each request its place in its line, the same for every process. */
export class Arrivals {
  readonly #store: Store;
  readonly #now: () => number;
  /** By line, the latest arrival that this process is still storing. */
  readonly #pending = new Map<string, Promise<unknown>>();
  #latest = 0;

  constructor(store: Store, now: () => number) {
    this.#store = store;
    this.#now = now;
  }

  /** Runs the work after that for earlier arrivals in the line. */
  inOrder<T>(line: string, work: () => Promise<T>): Promise<T> {
    const earlier = this.#pending.get(line);
    const result = earlier ? earlier.then(work) : work();
    const forget = () => this.#pending.get(line) === ended && this.#pending.delete(line);
    const ended: Promise<unknown> = result.then(forget, forget);
    this.#pending.set(line, ended);
    return result;
  }

  async nextPlace(line: string): Promise<Place> {
    const key = `tail:${line}`;
    const [tail, ahead] = await Promise.all([this.#store.get(key), this.#store.count(lineIndex(line))]);
    const receivedAt = this.stamp(Number(tail?.value ?? 0));
    const write = { key, version: tail?.version ?? 0, value: `${receivedAt}`, ttlMs: MAX_SKEW_MS };
    return { receivedAt, isFirst: ahead === 0, write };
  }

  /** The time, but later than `after` and than every earlier stamp of this process. */
  stamp(after = 0): number {
    const now = this.#now();
    const earlier = [after, this.#latest].filter((time) => time < now + MAX_SKEW_MS);
    this.#latest = Math.max(now, ...earlier.map((time) => time + TICK_MS));
    return this.#latest;
  }
}
