/** All that Skillbot needs from a database. Every decision is made above this port. */
export interface Store {
  get(key: string): Promise<Row | undefined>;
  /** Applies all writes, or none if any version is out of date. After a rejection either may be true. */
  commit(writes: (Write | Expiry)[]): Promise<boolean>;
  /** The index's keys, by time and then by key. One that has expired may be listed until a later commit. */
  range(index: string, bounds?: Bounds): Promise<string[]>;
  count(index: string, bounds?: Pick<Bounds, 'from' | 'to'>): Promise<number>;
  /** Writes something, and rejects with the cause and the remedy if that fails. */
  checkWritable(): Promise<void>;
  queue(name: string): Queue;
  close(): Promise<void>;
}

export interface Row {
  version: number;
  value: string;
}

export interface Write {
  key: string;
  /** The version being replaced, or 0 for a key that must not exist. The new version is one more. */
  version: number;
  value: string;
  /** Every index the key is in from now on, with its time there. */
  indexes?: Map<string, number> | undefined;
  /** Forget the key after this long. */
  ttlMs?: number | undefined;
}

/** Changes only when a key is forgotten, whatever its version. For keys that are in no index. */
export interface Expiry {
  key: string;
  /** Undefined keeps it, and 0 deletes it. */
  ttlMs: number | undefined;
}

export type Commit = Parameters<Store['commit']>[0];

export interface Bounds {
  from?: number;
  to?: number;
  limit?: number;
  latestFirst?: boolean;
}

/** A hint that a key needs attention. Jobs may be lost or repeated; timers are times in an index. */
export interface Job {
  /** A job is dropped while one with the same id and key is waiting, or running in the process that takes it. It has no spaces. */
  id: string;
  key: string;
  /** Goes before all jobs that are not urgent. */
  urgent?: boolean;
}

export interface Queue {
  add(job: Job): Promise<void>;
  /** Starts taking jobs. `handle` must not reject. The returned function stops, after the running jobs end. */
  work(concurrency: number, handle: (key: string) => Promise<void>): () => Promise<void>;
}
