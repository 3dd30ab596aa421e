import type { z } from 'zod';
import type { Store } from './store.ts';

/** One small record that every process reads and changes. The schema says what an absent record holds. */
export class SharedValue<T> {
  readonly #store: Store;
  readonly #key: string;
  readonly #schema: z.ZodType<T>;
  readonly #ttlMs: number | undefined;

  constructor(store: Store, key: string, schema: z.ZodType<T>, ttlMs?: number) {
    this.#store = store;
    this.#key = key;
    this.#schema = schema;
    this.#ttlMs = ttlMs;
  }

  async read(): Promise<T> {
    return this.#parse((await this.#store.get(this.#key))?.value);
  }

  /** `next` may be called again with a newer value. If it returns its argument, nothing is written. */
  async change(next: (value: T) => T): Promise<T> {
    for (;;) {
      const stored = await this.#store.get(this.#key);
      const before = this.#parse(stored?.value);
      const after = next(before);
      const write = { key: this.#key, version: stored?.version ?? 0, value: JSON.stringify(after), ttlMs: this.#ttlMs };
      if (after === before || (await this.#store.commit([write]))) return after;
    }
  }

  #parse(text: string | undefined): T {
    return this.#schema.parse(text === undefined ? undefined : JSON.parse(text));
  }
}
