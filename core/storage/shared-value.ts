import type { z } from 'zod';
import { readRecord } from './records.ts';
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
    return (await this.#load()).value;
  }

  /** `next` may be called again with a newer value. If it returns its argument, nothing is written. */
  async change(next: (value: T) => T): Promise<T> {
    for (;;) {
      const { version, value: before } = await this.#load();
      const after = next(before);
      const write = { key: this.#key, version, value: JSON.stringify(after), ttlMs: this.#ttlMs };
      if (after === before || (await this.#store.commit([write]))) return after;
    }
  }

  async #load(): Promise<{ version: number; value: T }> {
    const { version, value = this.#schema.parse(undefined) } = await readRecord(this.#store, this.#key, this.#schema);
    return { version, value };
  }
}
