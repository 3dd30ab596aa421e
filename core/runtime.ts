import type { Logger } from 'pino';
import type { Model } from './model/model.ts';
import type { Confiners } from './policy/sandbox.ts';
import type { Secrets } from './policy/secrets.ts';
import type { Load } from './request/overload.ts';
import type { Frozen, Outcome, Request } from './request/record.ts';
import type { Snapshot } from './request/storage.ts';
import type { Router } from './routing/router.ts';
import type { Catalog } from './skill/catalog.ts';
import type { Registry } from './skill/registry.ts';
import type { Job, Store } from './storage/store.ts';
import type { Surface } from './surface.ts';
import type { Buckets } from './trace/buckets.ts';

/** Everything that the core is given. Only `cli/` builds one, and it replaces the first four when their files are edited. */
export interface Runtime {
  registry: Registry;
  catalog: Catalog;
  router: Router;
  model: Model | undefined;
  store: Store;
  buckets: Buckets;
  /** Each hears of every request that ends in this process. */
  observers: ((request: Request) => void)[];
  /** Set in a replay: the outcome that a step is given in place of running, if it must not run. */
  standIn?(path: string, frozen: Frozen): Outcome | undefined;
  secrets: Secrets;
  log: Logger;
  /** What a skill's child processes inherit. */
  childEnvironment: Record<string, string>;
  confiners(): Confiners;
  /** The bot's own files and folders, which no skill may read or write. */
  ownFiles: string[];
  /** Where a skill's attachments lie while it runs. */
  scratchFolder: string;
  now(): number;
  /** Starts work that nobody waits for. A failure is logged, and `close` aborts it. */
  inBackground(work: (signal: AbortSignal) => Promise<unknown>): void;
  /** Saves what is pending, and lets go of the store and of threads. */
  close(): Promise<void>;
  /** The chat platforms that this process serves. */
  platforms: string[];
  /** Throws for a surface that this process does not serve. */
  surface(name: string): Surface;
  load: Load;
  /** When the store was last restored from a backup, or 0. */
  restoredAt: number;
  /** By surface, this process's worker. `owner` is the token of a lease that the snapshot holds already. */
  workers: Map<string, { hasRoom(): boolean; start(snapshot: Snapshot, owner?: string): void }>;
  /** Hurries a request along. Nothing depends on it: the sweep finds whatever is due. */
  enqueue(surface: string, job: Job): void;
}
