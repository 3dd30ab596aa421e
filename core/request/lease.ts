import { randomUUID } from 'node:crypto';
import { klona } from 'klona/json';
import type { Runtime } from '../runtime.ts';
import type { Activity, Request } from './record.ts';
import { type Edit, type Snapshot, update } from './storage.ts';

/** How long a dead worker's request stays stuck. */
export const LEASE_MS = 6000;
/** Also how soon a running step hears of a cancellation. */
const RENEW_EVERY_MS = 1000;

/** Another worker has the request now. */
export class LeaseLost extends Error {}

/** Writes a new lease into the draft, and gives its owner token. */
export function claim({ now }: Runtime, draft: Request): string {
  if (draft.lease && draft.lease.until > now()) throw new LeaseLost();
  if (draft.lease) draft.setbacks += 1;
  draft.lease = { owner: randomUUID(), until: now() + LEASE_MS };
  // From here on, a due time means that something came in which this turn may have missed.
  draft.dueAt = undefined;
  return draft.lease.owner;
}

/** The right to advance one request. Every write under it checks the owner, so a stalled worker can do no harm. */
export class Lease {
  readonly runtime: Runtime;
  readonly takenAt: number;
  /** The latest that the work has reported. It reaches the record only as often as the chat may be edited. */
  activity: Activity = {};
  /** Set by work that had to stand back: when to come again. */
  retryAt: number | undefined;
  readonly #owner: string;
  readonly #cancellation = new AbortController();
  readonly #renewal: NodeJS.Timeout;
  readonly #notes: Edit[] = [];
  /** The end of the writes under way, which go one at a time. */
  #writing: Promise<unknown> | undefined;
  #stored: Snapshot;
  #view: Request;

  /** Undefined if someone else holds it. */
  static async take(runtime: Runtime, snapshot: Snapshot): Promise<Lease | undefined> {
    try {
      const [taken, owner] = await update(runtime, snapshot, (draft) => claim(runtime, draft));
      return new Lease(runtime, owner, taken);
    } catch (error) {
      if (error instanceof LeaseLost) return undefined;
      throw error;
    }
  }

  constructor(runtime: Runtime, owner: string, snapshot: Snapshot) {
    this.runtime = runtime;
    this.takenAt = runtime.now();
    this.#owner = owner;
    this.#stored = snapshot;
    this.#view = snapshot.request;
    // A failed renewal shows at the next write that matters.
    this.#renewal = setInterval(() => this.#writing ?? this.save(() => {}).catch(() => {}), RENEW_EVERY_MS);
  }

  /** The request with all notes applied. */
  get request(): Request {
    return this.#view;
  }

  get stored(): Snapshot {
    return this.#stored;
  }

  get workedMs(): number {
    return (this.#view.workedMs ?? 0) + this.runtime.now() - this.takenAt;
  }

  get cancelled(): AbortSignal {
    return this.#cancellation.signal;
  }

  /** A change that rides along with the next write. For what a crash may lose, because nothing outside has seen it. */
  note(edit: Edit): void {
    if (this.#view === this.#stored.request) this.#view = klona(this.#view);
    this.#notes.push(edit);
    edit(this.#view, () => {});
  }

  discardNotes(): void {
    this.#notes.length = 0;
    this.#view = this.#stored.request;
  }

  /** A change that is in the store when this resolves. */
  save<T>(edit: Edit<T>): Promise<T> {
    const saved = this.#writing ? this.#writing.then(() => this.#write(edit)) : this.#write(edit);
    const end = () => {
      if (this.#writing === writing) this.#writing = undefined;
    };
    const writing = saved.then(end, end);
    this.#writing = writing;
    return saved;
  }

  async #write<T>(edit: Edit<T>): Promise<T> {
    const notes = [...this.#notes];
    const [stored, result] = await update(this.runtime, this.#stored, (draft, audit) => {
      if (draft.lease?.owner !== this.#owner) throw new LeaseLost();
      draft.lease.until = this.runtime.now() + LEASE_MS;
      for (const note of notes) note(draft, audit);
      return edit(draft, audit);
    });
    this.#stored = stored;
    this.#view = stored.request;
    for (const note of this.#notes.splice(0).slice(notes.length)) this.note(note);
    if (stored.request.cancelledBy) this.#cancellation.abort();
    return result;
  }

  release(edit: Edit): Promise<void> {
    return this.save((draft, audit) => {
      edit(draft, audit);
      draft.lease = undefined;
      draft.workedMs = this.workedMs;
    });
  }

  /** Stops renewing. If the lease was not released, it runs out. */
  drop(): void {
    clearInterval(this.#renewal);
  }
}
