import { randomUUID } from 'node:crypto';
import type { Activity, Durable, Edit } from './record.ts';
import { changed, type Records, type Stored } from './records.ts';

/** Also how soon a running step hears of a cancellation. */
const RENEW_EVERY_MS = 1000;

/** Another worker has the request now. */
export class LeaseLost extends Error {}

export interface LeaseTerms {
  now(): number;
  /** How long a dead worker's request stays stuck. */
  leaseMs: number;
}

/** Writes a new lease into the draft. */
export function claim(draft: Durable, { now, leaseMs }: LeaseTerms): void {
  if (draft.lease && draft.lease.until > now()) throw new LeaseLost();
  if (draft.lease) draft.setbacks += 1;
  draft.lease = { owner: randomUUID(), until: now() + leaseMs };
  // From here on, a due time means that something came in which this turn may have missed.
  draft.dueAt = undefined;
}

/** The right to advance one request. Every write under it checks the owner, so a stalled worker can do no harm. */
export class Lease<R extends Durable, Event> {
  readonly takenAt: number;
  /** The steps that this turn has begun. */
  readonly begun: Promise<unknown>[] = [];
  activity: Activity = {};
  /** When to come again, and whether the line has to wait for that. */
  readonly retries: { at: number; holdsLine: boolean }[] = [];
  readonly now: () => number;
  readonly #leaseMs: number;
  readonly #records: Records<R, Event>;
  readonly #wake: (stored: Stored<R>) => void;
  readonly #owner: string | undefined;
  readonly #cancellation = new AbortController();
  readonly #renewal: NodeJS.Timeout;
  readonly #staged: Edit<R, Event>[] = [];
  /** The end of the writes under way, which go one at a time. */
  #writing: Promise<unknown> | undefined;
  #stored: Stored<R>;
  #view: R;

  /** `claimed` holds the lease already. */
  constructor(claimed: Stored<R>, records: Records<R, Event>, terms: LeaseTerms, wake: (stored: Stored<R>) => void) {
    this.now = terms.now;
    this.takenAt = terms.now();
    this.#leaseMs = terms.leaseMs;
    this.#records = records;
    this.#wake = wake;
    this.#owner = claimed.request.lease?.owner;
    this.#stored = claimed;
    this.#view = claimed.request;
    // A failed renewal shows at the next write that matters.
    const renew = () => this.#writing ?? this.save(() => {}).catch(() => {});
    this.#renewal = setInterval(renew, Math.min(RENEW_EVERY_MS, terms.leaseMs / 3));
  }

  /** The request with all staged edits applied. */
  get request(): R {
    return this.#view;
  }

  get stored(): Stored<R> {
    return this.#stored;
  }

  get workedMs(): number {
    return (this.#view.workedMs ?? 0) + Math.max(this.now() - this.takenAt, 0);
  }

  get cancelled(): AbortSignal {
    return this.#cancellation.signal;
  }

  stage(edit: Edit<R, Event>): void {
    this.#staged.push(edit);
    const { request, rows } = this.#stored;
    // Once the view is a whole copy of its own, it can be changed in place.
    if (rows.size === 0 && this.#view !== request) edit(this.#view, () => {});
    else this.#view = changed({ request: this.#view, rows }, (draft) => edit(draft, () => {}));
  }

  discardStaged(): void {
    this.#staged.length = 0;
    this.#view = this.#stored.request;
  }

  save<T>(edit: Edit<R, Event, T>): Promise<T> {
    const saved = this.#writing ? this.#writing.then(() => this.#write(edit)) : this.#write(edit);
    const end = () => {
      if (this.#writing === writing) this.#writing = undefined;
    };
    const writing = saved.then(end, end);
    this.#writing = writing;
    return saved;
  }

  /** Writes even if another worker holds the lease now, and makes the request due. */
  async saveWithoutLease(edit: Edit<R, Event>): Promise<void> {
    const [stored] = await this.#records.update(this.#stored, (draft, emit) => {
      edit(draft, emit);
      draft.dueAt = this.now();
    });
    this.#wake(stored);
  }

  release(edit: Edit<R, Event>): Promise<void> {
    return this.save((draft, emit) => {
      edit(draft, emit);
      draft.lease = undefined;
      draft.workedMs = this.workedMs;
    });
  }

  /** Stops renewing. If the lease was not released, it runs out. */
  drop(): void {
    clearInterval(this.#renewal);
  }

  async #write<T>(edit: Edit<R, Event, T>): Promise<T> {
    const staged = [...this.#staged];
    const [stored, result] = await this.#records.update(this.#stored, (draft, emit) => {
      if (!draft.lease || draft.lease.owner !== this.#owner) throw new LeaseLost();
      draft.lease.until = this.now() + this.#leaseMs;
      for (const each of staged) each(draft, emit);
      return edit(draft, emit);
    });
    // Every write renews the lease. `refresh` does not restart a timer that was cleared.
    this.#renewal.refresh();
    this.#stored = stored;
    this.#view = stored.request;
    for (const each of this.#staged.splice(0).slice(staged.length)) this.stage(each);
    if (stored.request.cancelledBy) this.#cancellation.abort();
    return result;
  }
}
