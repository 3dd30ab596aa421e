import { Immer } from 'immer';
import { klona } from 'klona/json';
import { digest } from '../base/json.ts';
import { KEPT_MS, readRecord, vacate } from '../storage/records.ts';
import type { Bounds, Expiry, Store, Write } from '../storage/store.ts';
import { attentionAt, type Definition, type Durable, type Edit, isOver } from './record.ts';
import { expiriesOf, expiriesOfDamaged, fromRows, InvalidRecord, type Rows, toRows } from './rows.ts';

const NEVER = Number.MAX_SAFE_INTEGER;

/** Short and plain whatever the `request_id` holds, so that it fits in a job id and on a button. */
export const keyOf = (requestId: string) => `r${digest(requestId).slice(0, 20)}`;
/** Every request of a queue that is not over, by when it next needs attention. */
export const dueIndex = (queue: string) => `due:${queue}`;
/** The requests of a line that have yet to wait or end, by arrival. */
export const lineIndex = (line: string) => `line:${line}`;

export interface Stored<R> {
  key: string;
  version: number;
  request: R;
  rows: Rows;
}

const immer = new Immer({ autoFreeze: false });

/**
 * A changed copy. That of a large record shares every part that was not touched. A small one is quicker to copy whole.
 */
export function changed<R>({ request, rows }: Pick<Stored<R>, 'request' | 'rows'>, edit: (draft: R) => unknown): R {
  if (rows.size > 0) return immer.produce<R, R>(request, (draft) => void edit(draft));
  const draft = klona(request);
  edit(draft);
  return draft;
}

/** Reads and writes requests. Every write is one compare-and-set of the record, its indexes and its events. */
export class Records<R extends Durable, Event> {
  readonly store: Store;
  readonly definition: Definition<R, Event>;

  constructor(store: Store, definition: Definition<R, Event>) {
    this.store = store;
    this.definition = definition;
  }

  async read(key: string, rows: Rows = new Map()): Promise<Stored<R> | undefined> {
    const { store, definition } = this;
    const { version, value } = await readRecord(
      store,
      key,
      { parse: (head) => fromRows(store, { key, rows }, head, definition.parse) },
      (head, version) => {
        const request = definition.salvage(head);
        const writes = request
          ? this.writesOf({ key, version, rows: new Map() }, request).writes
          : vacate(key, version);
        return [...writes, ...expiriesOfDamaged(key, head, KEPT_MS)];
      },
    );
    return value && { key, version, ...value };
  }

  async byId(id: string): Promise<R | undefined> {
    return (await this.read(keyOf(id)))?.request;
  }

  /** The requests in an index, latest first, read one by one. The one with the key `except` is not read. */
  async *latestIn(index: string, { except, ...bounds }: Bounds & { except?: string }): AsyncGenerator<Stored<R>> {
    for (const key of await this.store.range(index, { ...bounds, latestFirst: true })) {
      const stored = key === except ? undefined : await this.read(key);
      if (stored) yield stored;
    }
  }

  /** Undefined if the request exists already, or another of the writes is out of date. */
  async create(request: R, along: Write[] = []): Promise<Stored<R> | undefined> {
    const key = keyOf(this.definition.idOf(request));
    const { writes, stored } = this.writesOf({ key, version: 0, rows: new Map() }, request);
    return (await this.store.commit([...writes, ...along])) ? stored : undefined;
  }

  /** Tries again until no other write gets between. */
  async update<T>(known: Stored<R>, edit: Edit<R, Event, T>): Promise<[Stored<R>, T]> {
    for (let base: Stored<R> | undefined = known; base; base = await this.read(base.key, base.rows)) {
      const events: Event[] = [];
      let result!: T;
      const request = changed(base, (draft) => {
        result = edit(draft, (event) => events.push(event));
      });
      const { writes, stored } = this.writesOf(base, request);
      const told = events.map((event, order) => this.definition.writeOf(event, request, order));
      if (await this.store.commit([...writes, ...told])) return [stored, result];
    }
    throw new InvalidRecord(`Record ${known.key} is gone`);
  }

  writesOf(base: Omit<Stored<R>, 'request'> & { request?: R }, request: R) {
    const { key, version } = base;
    const { queueOf, lineOf, indexesOf, retentionMs } = this.definition;
    const over = isOver(request);
    const indexes = new Map(indexesOf(request, over));
    if (!over) indexes.set(dueIndex(queueOf(request)), attentionAt(request) ?? NEVER);
    if (!over && request.inLine) indexes.set(lineIndex(lineOf(request)), request.receivedAt);

    const ttlMs = over ? retentionMs() : undefined;
    const { head, rows, writes: beside } = toRows(base, request, this.definition);
    const expiries = over || (base.request && isOver(base.request)) ? expiriesOf(key, rows, ttlMs) : [];
    const writes: (Write | Expiry)[] = [{ key, version, value: head, ttlMs, indexes }, ...beside, ...expiries];
    return { writes, stored: { key, version: version + 1, request, rows } };
  }
}
