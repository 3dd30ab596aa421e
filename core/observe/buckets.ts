import { z } from 'zod';
import type { Request } from '../request/record.ts';
import { isPublic } from '../request/visibility.ts';
import { SharedValue } from '../storage/shared-value.ts';
import type { Store } from '../storage/store.ts';
import { addTo, Tally, tallyOf } from './tally.ts';

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;
const FLUSH_AFTER_MS = 1000;
const MAX_UNMATCHED = 20;
/** Counts hold nobody's words, so they can outlive the requests. */
const KEPT_MS = 400 * DAY_MS;

const Bucket = z.object({ tally: Tally, unmatched: z.array(z.string()) }).default({ tally: {}, unmatched: [] });
export type Bucket = z.infer<typeof Bucket>;

const keyOf = (spanMs: number, at: number) => `tally:${spanMs / HOUR_MS}h:${Math.floor(at / spanMs)}`;

/**
 * Tallies by the hour and by the day, so that a period costs the same however many requests it had.
 * They are written once a second, and a crash loses that second.
 */
export class Buckets {
  readonly #store: Store;
  #unsaved = new Map<string, Bucket>();
  #timer: NodeJS.Timeout | undefined;
  #saving: Promise<unknown> = Promise.resolve();

  constructor(store: Store) {
    this.#store = store;
  }

  add(request: Request, at: number): void {
    const { origin, outcome } = request;
    const more = {
      tally: tallyOf(request),
      unmatched: outcome?.status === 'no_skill' && isPublic(request) ? [origin.id] : [],
    };
    for (const spanMs of [HOUR_MS, DAY_MS]) this.#keep(keyOf(spanMs, at), more);
  }

  read(spanMs: number, at: number): Promise<Bucket> {
    return this.#stored(keyOf(spanMs, at)).read();
  }

  /** What cannot be written is kept for the next time. */
  async flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const batch = [...this.#unsaved];
    this.#unsaved = new Map();
    const save = ([key, more]: [string, Bucket]) =>
      this.#stored(key)
        .change((bucket) => merged(bucket, more))
        .catch(() => this.#keep(key, more));
    this.#saving = this.#saving.then(() => Promise.all(batch.map(save)));
    await this.#saving;
  }

  #keep(key: string, more: Bucket): void {
    const bucket = this.#unsaved.get(key) ?? { tally: {}, unmatched: [] };
    this.#unsaved.set(key, {
      tally: addTo(bucket.tally, more.tally),
      unmatched: [...bucket.unmatched, ...more.unmatched].slice(-MAX_UNMATCHED),
    });
    this.#timer ??= setTimeout(() => void this.flush(), FLUSH_AFTER_MS).unref();
  }

  #stored(key: string): SharedValue<Bucket> {
    return new SharedValue(this.#store, key, Bucket, KEPT_MS);
  }
}

export function merged(...buckets: Bucket[]): Bucket {
  return {
    tally: buckets.reduce((total, { tally }) => addTo(total, tally), {}),
    unmatched: buckets.flatMap(({ unmatched }) => unmatched).slice(-MAX_UNMATCHED),
  };
}
