import { line, type Part } from '../base/content.ts';
import { reasonOf } from '../base/errors.ts';
import type { Json } from '../base/json.ts';
import type { Origin } from '../base/surface.ts';
import type { Activity } from '../engine/record.ts';
import { DurableStep, MAX_SETBACKS, type Turn, Waiting } from '../engine/step.ts';
import type { Urgency } from '../model/model.ts';
import type { Secrets } from '../policy/secrets.ts';
import type { AuditEvent } from './audit.ts';
import {
  askedIn,
  hasStarted,
  type Outcome,
  outcomeIn,
  type Question,
  type Request,
  type StepKind,
  type StepRecord,
  succeeded,
  type Vote,
} from './record.ts';

/** The answer by which a requester drops a choice or a form. No skill can have this name. */
export const DISMISS = '-';
/** How long a choice or a form stays open. */
export const REPLY_WITHIN_MS = 15 * 60_000;

/** Ends the nearest step that yields an outcome, without a result. */
export class Stop extends Error {
  readonly outcome: Outcome;

  constructor(status: Outcome['status'], ...reply: Part[]) {
    super(status);
    this.outcome = { status, reply };
  }

  static with(outcome: Outcome): Stop {
    return Object.assign(new Stop(outcome.status), { outcome });
  }
}

export type Asking = Pick<Question, 'topic' | 'kind' | 'body' | 'options'> &
  Partial<
    Pick<Question, 'title' | 'labels' | 'form' | 'later' | 'count' | 'by' | 'except' | 'isOwn' | 'copies' | 'private'>
  > & {
    expiresMs?: number;
    /** If it is still open after this time, these roles may answer as well, and get these copies. */
    escalation?: { afterMs: number; to: string[]; copies: string[] } | undefined;
  };

export interface Answer {
  /** The vote that decided. */
  last: Vote;
  votes: Vote[];
}

/** What the work finds out about the request as a whole. */
type Findings = Partial<
  Pick<
    Request,
    | 'skill'
    | 'args'
    | 'guessed'
    | 'notes'
    | 'later'
    | 'borrowed'
    | 'private'
    | 'basis'
    | 'answers'
    | 'board'
    | 'activity'
  >
>;

export interface StepDeps {
  secrets: Secrets;
}

/** A step of a request. `deps` is what the layer that holds it has asked for. */
export class Step<Deps extends StepDeps = StepDeps> extends DurableStep<Request, AuditEvent, StepKind> {
  readonly deps: Deps;
  readonly #kind: StepKind;

  constructor(turn: Turn<Request, AuditEvent>, deps: Deps, path = '', kind: StepKind = 'other') {
    super(turn, path);
    this.deps = deps;
    this.#kind = kind;
  }

  /** The same step, for another layer. */
  with<Other extends StepDeps>(deps: Other): Step<Other> {
    return new Step(this.turn, deps, this.path, this.#kind);
  }

  get origin(): Origin {
    return this.request.origin;
  }

  /** What the person asked for, which after a follow-up is an earlier message. */
  get text(): string {
    return askedIn(this.request);
  }

  /** The same on every entry, in every process, and safe in a header. */
  get key(): string {
    return `${this.origin.id}/${this.path}`.replace(/[^!-$&-~]/gu, encodeURIComponent);
  }

  get questions(): Question[] {
    return this.request.questions.filter(({ step }) => step === this.path);
  }

  /** The records of all the steps inside this one, in the order in which they began. */
  get descendants(): StepRecord[] {
    return Object.entries(this.request.steps).flatMap(([path, record]) =>
      path.startsWith(`${this.path}/`) ? record : [],
    );
  }

  /** Whether it, or any step inside it, is in the ledger. */
  get hasAttempts(): boolean {
    return [this.record, ...this.descendants].some(({ attempts }) => attempts.length > 0);
  }

  /** Stored along with the next write. */
  set(findings: Findings): void {
    this.stageRequest((draft) => void Object.assign(draft, findings));
  }

  setOwn(fields: Partial<Pick<StepRecord, 'frozen' | 'approved' | 'ranMs' | 'tokens' | 'remarks'>>): void {
    this.stage((record) => void Object.assign(record, fields));
  }

  /** Resolves once all that was set is in the store. */
  flush(): Promise<void> {
    return this.save(() => {});
  }

  /** Masked before anything can cut it. */
  override report(activity: Activity): void {
    super.report(this.deps.secrets.mask(activity));
  }

  audit(event: AuditEvent): void {
    this.stage((_, audit) => audit(event));
  }

  /** Leaves a line in the trace, once however often the step is entered. */
  remark(text: string): void {
    const { remarks = [] } = this.record;
    if (!remarks.includes(text)) this.setOwn({ remarks: [...remarks, text] });
  }

  /** For a model call: it ends with the request, and its tokens are booked to this step. */
  urgency(priority: Urgency['priority']): Urgency {
    const meter = (tokens: number) => this.setOwn({ tokens: (this.record.tokens ?? 0) + tokens });
    return { priority, signal: this.cancelled, meter };
  }

  /**
   * Choices, forms, approvals and unknown outcomes are all this. The first call stores the question and unwinds the
   * request with `Waiting`; a later entry returns the answer. By default the question is for the requester.
   */
  async ask({ expiresMs, escalation, ...asking }: Asking): Promise<Answer> {
    const defaults = { by: [this.origin.user], count: 1, copies: [], private: this.request.private };
    const expiresAt = expiresMs === undefined ? undefined : this.now() + expiresMs;
    const remindAt = escalation && this.now() + escalation.afterMs;
    const question = await this.question(
      asking.topic,
      (own) => ({ ...defaults, ...asking, ...own, expiresAt, remindAt, votes: [] }),
      {
        beforeAsking: (draft) => this.stopIfCancelled(draft),
        onExpiry: { event: 'expired', detail: asking.kind },
      },
    );

    if (question?.state === 'expired') {
      const cause = question.kind === 'approval' ? 'It was not approved in time' : 'No answer came in time';
      throw new Stop('expired', `${cause}, so the request expired. Send it again if you still want it.`);
    }
    if (escalation && question?.remindAt !== undefined && question.remindAt <= this.now())
      this.#escalate(question.id, escalation);
    const last = question?.votes.at(-1);
    if (question?.state !== 'answered' || !last) throw new Waiting();
    if (last.value === DISMISS) throw new Stop('cancelled', 'Cancelled.');
    return { last, votes: question.votes };
  }

  #escalate(id: string, { to, copies }: NonNullable<Asking['escalation']>): void {
    const at = this.now();
    this.stageRequest((draft, audit) => {
      const question = draft.questions.find((each) => each.id === id);
      if (question?.state !== 'open' || question.escalated) return;
      question.escalated = { at, to: to.filter((name) => !question.by.includes(name)), copies: [...question.copies] };
      question.by = [...new Set([...question.by, ...to])];
      question.copies = [...new Set([...question.copies, ...copies])];
      audit({ event: 'escalated', step: question.step, detail: to.join(', ') });
    });
  }

  stopIfCancelled({ cancelledBy, setbacks, origin }: Request = this.request): void {
    if (cancelledBy === origin.user) throw new Stop('cancelled', 'Cancelled.');
    if (cancelledBy) throw new Stop('cancelled', line`Cancelled by ${{ person: cancelledBy }}.`);
    if (setbacks > MAX_SETBACKS)
      throw new Stop('failed', `I kept failing at this, so I stopped (request ${origin.id}).`);
  }

  protected override at(path: string, kind?: StepKind): this {
    return Reflect.construct(this.constructor, [this.turn, this.deps, path, kind]);
  }

  protected override recordIn({ steps }: Request): StepRecord {
    return steps[this.path] ?? { kind: this.#kind, state: 'idle', startedAt: this.now(), attempts: [] };
  }

  protected override isFailure(result: Json): boolean {
    const outcome = outcomeIn(result);
    return outcome !== undefined && !succeeded(outcome);
  }

  protected override describe(error: unknown): string {
    return this.deps.secrets.mask(reasonOf(error));
  }

  /** Once an effect has started, only the gate may stop the request, because it must report that effect. */
  protected override checkMayBegin(): void {
    if (!hasStarted(this.request)) this.stopIfCancelled();
  }
}
