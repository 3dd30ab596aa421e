import { z } from 'zod';
import { SharedValue } from '../storage/shared-value.ts';
import type { Store } from '../storage/store.ts';

const SYNC_EVERY_MS = 5000;
const Counts = z.record(z.string(), z.number()).default({});

/** Counts that routing learns from. They are shared every few seconds, so a crash may lose the latest. */
export class Tallies {
  readonly #shared: SharedValue<Record<string, number>> | undefined;
  #known: Record<string, number> = {};
  #pending = new Map<string, number>();
  #syncedAt = 0;

  /** Without a store they are this process's alone. */
  constructor(store?: Store) {
    this.#shared = store && new SharedValue(store, 'tallies', Counts);
  }

  get(name: string): number {
    return Math.max((this.#known[name] ?? 0) + (this.#pending.get(name) ?? 0), 0);
  }

  add(name: string, amount = 1): void {
    this.#pending.set(name, (this.#pending.get(name) ?? 0) + amount);
  }

  async refresh(): Promise<void> {
    if (Date.now() - this.#syncedAt > SYNC_EVERY_MS) await this.sync();
  }

  async sync(): Promise<void> {
    if (!this.#shared) return;
    const additions = [...this.#pending];
    this.#pending = new Map();
    this.#syncedAt = Date.now();
    const sum = (counts: Record<string, number>) => {
      const sums = additions.map(([name, amount]) => [name, Math.max((counts[name] ?? 0) + amount, 0)]);
      return sums.length > 0 ? { ...counts, ...Object.fromEntries(sums) } : counts;
    };
    this.#known = sum(this.#known);
    // Routing goes on without the store's counts.
    this.#known = await this.#shared.change(sum).catch(() => this.#known);
  }
}
