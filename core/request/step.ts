import type { z } from 'zod';
import { line, type Part } from '../content.ts';
import { reasonOf } from '../errors.ts';
import { type Json, toJson } from '../json.ts';
import type { Urgency } from '../model/model.ts';
import type { Runtime } from '../runtime.ts';
import type { Message } from '../surface.ts';
import type { Audit } from './audit.ts';
import type { Lease } from './lease.ts';
import { hasStarted, type Outcome, openQuestions, outcomeIn, type Request, type StepRecord } from './record.ts';

/** Keeps a request that crashes its worker from doing so for ever. */
export const MAX_SETBACKS = 5;

const MAX_HISTORY = 12;

/** Unwinds a request that needs a person or its turn. It is entered again from the top. */
export class Waiting extends Error {}

/** Ends the nearest step that yields an outcome, without a result. */
export class Stop extends Error {
  readonly outcome: Outcome;

  constructor(status: Outcome['status'], ...reply: Part[]) {
    super(status);
    this.outcome = { status, reply };
  }
}

export const succeeded = ({ status }: Outcome) => status === 'done' || status === 'partial';

/** A place in a request's tree of steps. A step that has finished returns what it recorded, and does not run again. */
export class Step {
  readonly lease: Lease;
  /** The step ids from the top, joined with slashes. Empty for the request itself. */
  readonly path: string;
  readonly #begun: Promise<unknown>[];

  constructor(lease: Lease, path = '', begun: Promise<unknown>[] = []) {
    this.#begun = begun;
    this.lease = lease;
    this.path = path;
  }

  get runtime(): Runtime {
    return this.lease.runtime;
  }

  get message(): Message {
    return this.lease.request.message;
  }

  /** What the person asked for, which after a follow-up is an earlier message. */
  get text(): string {
    return this.lease.request.basis?.text ?? this.message.text;
  }

  get record(): StepRecord {
    return this.#recordIn(this.lease.request);
  }

  get hasBegun(): boolean {
    return this.record.state !== 'idle';
  }

  /** The records of all the steps inside this one, in the order in which they began. */
  get descendants(): StepRecord[] {
    const inside = Object.entries(this.lease.request.steps).filter(([path]) => path.startsWith(`${this.path}/`));
    return inside.map(([, record]) => record);
  }

  /** Whether it, or any step inside it, is in the ledger. */
  get hasAttempts(): boolean {
    return [this.record, ...this.descendants].some(({ attempts }) => attempts.length > 0);
  }

  /** For a model call: it ends with the request, and its tokens are booked to this step. */
  urgency(priority: Urgency['priority']): Urgency {
    const meter = (tokens: number) =>
      this.note((record) => Object.assign(record, { tokens: (record.tokens ?? 0) + tokens }));
    return { priority, signal: this.lease.cancelled, meter };
  }

  /** The same on every entry, in every process, and safe in a header. */
  get key(): string {
    return `${this.message.id}/${this.path}`.replace(/[^!-$&-~]/gu, encodeURIComponent);
  }

  get top(): Step {
    return new Step(this.lease, '', this.#begun);
  }

  child(id: string): Step {
    return new Step(this.lease, this.path ? `${this.path}/${id}` : id, this.#begun);
  }

  async run<T>(id: string, schema: z.ZodType<T>, work: (step: Step) => Promise<T>): Promise<T> {
    const step = this.child(id);
    if (step.record.result !== undefined) return schema.parse(step.record.result);
    // Once anything is in the ledger, only the gate may stop the request: it knows what has to be told.
    if (!hasStarted(this.lease.request)) this.stopIfCalledOff();
    const running = step.#perform(work);
    this.#begun.push(running);
    return schema.parse(await running);
  }

  /** Resolves when no step of this entry is running. One branch may unwind while another is in mid-effect. */
  async drain(): Promise<void> {
    while (this.#begun.length > 0) await Promise.allSettled(this.#begun.splice(0));
  }

  /** Changes this step's record along with the next write. */
  note(edit: (record: StepRecord, audit: Audit) => void): void {
    const now = this.runtime.now();
    this.lease.note((draft, audit) => {
      draft.steps[this.path] ??= { state: 'idle', startedAt: now, attempts: [] };
      edit(this.#recordIn(draft), audit);
    });
  }

  /** Leaves a line in the trace, once however often the step is entered. */
  remark(text: string): void {
    if (!this.record.remarks?.includes(text))
      this.note((record) => Object.assign(record, { remarks: [...(record.remarks ?? []), text] }));
  }

  stopIfCalledOff({ cancelledBy, setbacks, message }: Request = this.lease.request): void {
    if (cancelledBy)
      throw new Stop(
        'cancelled',
        cancelledBy === message.user ? 'Cancelled.' : line`Cancelled by ${{ person: cancelledBy }}.`,
      );
    if (setbacks > MAX_SETBACKS)
      throw new Stop('failed', `I kept failing at this, so I stopped (request ${message.id}).`);
  }

  async #perform(work: (step: Step) => Promise<unknown>): Promise<Json> {
    this.#enter('running');
    try {
      const result = toJson(await work(this));
      const outcome = outcomeIn(result);
      this.#enter(outcome && !succeeded(outcome) ? 'failed' : 'done', { result });
      return result;
    } catch (error) {
      if (error instanceof Waiting) this.#enter('waiting');
      else this.#enter('failed', { error: this.runtime.secrets.mask(reasonOf(error)) });
      throw error;
    }
  }

  #enter(state: StepRecord['state'], ending?: Pick<StepRecord, 'result' | 'error'>): void {
    const now = this.runtime.now();
    this.note((record) => {
      if (record.state === 'idle') record.startedAt = now;
      if (record.state !== state) record.history = [...(record.history ?? []).slice(1 - MAX_HISTORY), [state, now]];
      Object.assign(record, { state, endedAt: ending && now, error: undefined }, ending);
    });
    if (ending?.result === undefined) return;
    this.lease.note((draft) => {
      for (const question of openQuestions(draft)) if (question.step === this.path) question.state = 'withdrawn';
    });
  }

  #recordIn(request: Request): StepRecord {
    return request.steps[this.path] ?? { state: 'idle', startedAt: this.runtime.now(), attempts: [] };
  }
}
