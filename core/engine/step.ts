import pRetry from 'p-retry';
import type { z } from 'zod';
import { type Json, toJson } from '../base/json.ts';
import { type Lease, LeaseLost } from './lease.ts';
import {
  type Activity,
  type Durable,
  type Edit,
  type EngineQuestion,
  type EngineStep,
  historyOf,
  openQuestions,
} from './record.ts';
import { InvalidRecord } from './rows.ts';

/** Keeps a request that crashes its worker from doing so for ever. */
export const MAX_SETBACKS = 5;
const MAX_HISTORY = 12;
/** Retries for about an hour, so that an effect's outcome survives an outage of the store. */
const STORE_RETRY = {
  retries: 720,
  minTimeout: 100,
  maxTimeout: 5000,
  unref: true,
  shouldRetry: ({ error }: { error: Error }) => !(error instanceof LeaseLost || error instanceof InvalidRecord),
};

/** Unwinds a request that needs a person or its turn. It is entered again from the top. */
export class Waiting extends Error {}

/** One worker's time with a request, from taking the lease to releasing it. */
export type Turn<R extends Durable, Event> = Omit<Lease<R, Event>, 'release' | 'drop' | 'discardStaged' | 'takenAt'>;

export interface StepSpec<Kind extends string, T> {
  kind: Kind;
  /** Tells it from the other steps of its parent. Default: the kind. */
  id?: string;
  result: z.ZodType<T>;
}

/** A place in a request's tree of steps. A step that has finished returns what it recorded, and does not run again. */
export abstract class DurableStep<R extends Durable, Event, Kind extends string> {
  /** The step ids from the top, joined with slashes. Empty for the request itself. */
  readonly path: string;
  protected readonly turn: Turn<R, Event>;

  constructor(turn: Turn<R, Event>, path: string) {
    this.turn = turn;
    this.path = path;
  }

  protected abstract at(path: string, kind?: Kind): this;
  /** The record of this step in a request, or a new one that is idle. */
  protected abstract recordIn(request: R): R['steps'][string];
  protected abstract isFailure(result: Json): boolean;
  protected abstract describe(error: unknown): string;
  /** Throws if no further step may begin. */
  protected abstract checkMayBegin(): void;

  get request(): R {
    return this.turn.request;
  }

  get requestKey(): string {
    return this.turn.stored.key;
  }

  get record(): R['steps'][string] {
    return this.recordIn(this.request);
  }

  get hasBegun(): boolean {
    return this.record.state !== 'idle';
  }

  get cancelled(): AbortSignal {
    return this.turn.cancelled;
  }

  get workedMs(): number {
    return this.turn.workedMs;
  }

  /** The latest that the work has reported. It is not stored. */
  get activity(): Activity {
    return this.turn.activity;
  }

  get top(): this {
    return this.at('');
  }

  now(): number {
    return this.turn.now();
  }

  report(activity: Activity): void {
    this.turn.activity = activity;
  }

  child(id: string, kind?: Kind): this {
    return this.at(this.path ? `${this.path}/${id}` : id, kind);
  }

  async run<T>({ kind, id = kind, result }: StepSpec<Kind, T>, work: (step: this) => Promise<T>): Promise<T> {
    const step = this.child(id, kind);
    if (step.record.result !== undefined) return result.parse(step.record.result);
    this.checkMayBegin();
    const running = step.#perform(work);
    this.turn.begun.push(running);
    return result.parse(await running);
  }

  /** Stages a change for the next write. Use it only for what a crash may lose, because nothing outside has seen it. */
  stageRequest(edit: Edit<R, Event>): void {
    this.turn.stage(edit);
  }

  /** The same for this step's own record. */
  stage(edit: Edit<R['steps'][string], Event>): void {
    this.turn.stage((draft, emit) => {
      draft.steps[this.path] ??= this.recordIn(draft);
      edit(this.recordIn(draft), emit);
    });
  }

  /** A change that is in the store when this resolves. */
  save<T>(edit: Edit<R, Event, T>): Promise<T> {
    return this.turn.save(edit);
  }

  /** For what is stored just before acting outside. A process that has stalled meanwhile finds out here if it was replaced. */
  async saveBeforeActing<T>(edit: Edit<R, Event, T>): Promise<T> {
    const result = await this.save(edit);
    if ((this.request.lease?.until ?? 0) <= this.now()) await this.save(() => {});
    return result;
  }

  /** Stores a fact that must not be lost: through an outage of the store, and after this turn has ended. */
  async saveWithRetry(edit: Edit<R, Event>): Promise<void> {
    try {
      await pRetry(() => this.turn.save(edit), STORE_RETRY);
    } catch (error) {
      if (error instanceof LeaseLost) await this.saveLateFact(edit);
      throw error;
    }
  }

  saveLateFact(edit: Edit<R, Event>): Promise<void> {
    return pRetry(() => this.turn.saveWithoutLease(edit), STORE_RETRY);
  }

  /** Retries the request at this time. With `holdsLine`, later requests of its line wait until then. */
  retryAt(at: number, { holdsLine }: { holdsLine: boolean }): void {
    this.turn.retries.push({ at, holdsLine });
  }

  get willRetry(): boolean {
    return this.turn.retries.length > 0;
  }

  /** Stores a question, or finds the one that this step asked on the same topic. It replaces any other of the step. */
  protected async question(
    topic: string,
    make: (fields: Pick<EngineQuestion, 'id' | 'step' | 'topic' | 'state' | 'askedAt'>) => R['questions'][number],
    hooks: { beforeAsking(draft: R): void; onExpiry: Event },
  ): Promise<R['questions'][number] | undefined> {
    const { path: step, requestKey } = this;
    const askedAt = this.now();
    const isAsked = (each: EngineQuestion) => each.step === step && each.topic === topic;
    await this.save((draft, emit) => {
      const asked = draft.questions.findLast(isAsked);
      if (asked?.state === 'answered') return;
      hooks.beforeAsking(draft);
      if (asked?.state === 'open' && asked.expiresAt !== undefined && asked.expiresAt <= askedAt) {
        asked.state = 'expired';
        emit(hooks.onExpiry);
      }
      if (asked && asked.state !== 'withdrawn') return;
      withdrawQuestions(draft, step);
      draft.questions.push(
        make({ id: `${requestKey}.${draft.questions.length + 1}`, step, topic, state: 'open', askedAt }),
      );
    });
    return this.request.questions.findLast(isAsked);
  }

  async #perform(work: (step: this) => Promise<unknown>): Promise<Json> {
    this.#enter('running');
    try {
      const result = toJson(await work(this));
      this.#enter(this.isFailure(result) ? 'failed' : 'done', { result });
      if (openQuestions(this.request).length > 0) this.stageRequest((draft) => withdrawQuestions(draft, this.path));
      return result;
    } catch (error) {
      if (error instanceof Waiting) this.#enter('waiting');
      else this.#enter('failed', { error: this.describe(error) });
      throw error;
    }
  }

  #enter(state: EngineStep['state'], ending?: Pick<EngineStep, 'result' | 'error'>): void {
    const now = this.now();
    this.stage((record) => {
      if (record.state === 'idle') record.startedAt = now;
      const isUsual = record.state === 'idle' || (record.state === 'running' && ending && !record.history);
      if (!isUsual && record.state !== state)
        record.history = [...historyOf(record).slice(1 - MAX_HISTORY), [state, now]];
      record.state = state;
      record.endedAt = ending && now;
      record.error = ending?.error;
      if (ending?.result !== undefined) record.result = ending.result;
    });
  }
}

function withdrawQuestions(draft: Durable, step: string): void {
  for (const question of openQuestions(draft)) if (question.step === step) question.state = 'withdrawn';
}

export const requestKeyOf = (questionId: string) => questionId.split('.')[0] ?? '';
