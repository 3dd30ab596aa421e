import type { Part } from '../base/content.ts';
import { digest } from '../base/json.ts';
import { openQuestions } from '../engine/record.ts';
import { Waiting } from '../engine/step.ts';
import { captionFor, type Outcome, succeeded } from '../request/record.ts';
import { type Step, Stop } from '../request/step.ts';
import { partOnly } from './stops.ts';

/** Null for a step that was skipped. */
export type StepResult = Outcome | null;

export interface Planned {
  id: string;
  label: string;
  /** The earlier steps whose results it needs, and those that it only waits for. */
  uses?: string[];
  after?: string[];
  /** Later steps may use its result even if it is partial. */
  allowsPartial?: boolean | undefined;
  perform(): Promise<StepResult>;
}

/** Runs the steps of a chain, each as soon as those that it depends on are done. */
export class StepRunner {
  /** By id, in the order in which they ended. */
  readonly results = new Map<string, StepResult>();
  readonly #parent: Step;
  readonly #steps = new Map<string, Planned & { ended: Promise<unknown> }>();

  constructor(parent: Step) {
    this.#parent = parent;
  }

  /** The first outcome that stops all the steps that have not begun. */
  get failure(): Outcome | undefined {
    return [...this.results.values()].find((result) => result && !succeeded(result)) ?? undefined;
  }

  /** In the order in which the steps were added. */
  get outcomes(): Outcome[] {
    return [...this.#steps.keys()].flatMap((id) => this.results.get(id) ?? []);
  }

  /** Resolves once no step can go on, to the failure if there is one. Throws `Waiting` if a step needs a person. */
  async run(steps: Planned[]): Promise<Outcome | undefined> {
    for (const step of steps) {
      const earlier = [...(step.uses ?? []), ...(step.after ?? [])].map((id) => this.#steps.get(id)?.ended);
      this.#steps.set(step.id, { ...step, ended: Promise.all(earlier).then(() => this.#take(step)) });
    }
    showSteps(this.#parent, [...this.#steps.values()]);

    const ends = await Promise.allSettled([...this.#steps.values()].map(({ ended }) => ended));
    const errors = ends.flatMap((each) => (each.status === 'rejected' ? [each.reason] : []));
    // A failure withdraws the other steps' questions, but never one about an effect that may have happened.
    const isInDoubt = openQuestions(this.#parent.request).some(({ kind }) => kind === 'unknown');
    const error =
      errors.find((each) => !(each instanceof Waiting)) ?? (this.failure && !isInDoubt ? undefined : errors[0]);
    if (error) throw error;
    return this.failure;
  }

  /** The outcome of the whole, which is partial if any step's result is. */
  conclude(reply: Part[]): Outcome {
    const { outcomes } = this;
    const partial = outcomes.find(({ status }) => status === 'partial');
    return { status: partial ? 'partial' : 'done', data: outcomes.at(-1)?.data ?? null, error: partial?.error, reply };
  }

  async #take(step: Planned): Promise<void> {
    // A step whose effect has started continues, so that its outcome is reported.
    if (this.failure && !this.#parent.child(step.id).hasAttempts) return;
    this.results.set(step.id, this.#unusable(step) ?? (await step.perform()));
  }

  /** The failure of a step that would use an unknown or partial result. */
  #unusable({ label, uses = [] }: Planned): Outcome | undefined {
    for (const id of uses) {
      const [result, source] = [this.results.get(id), this.#steps.get(id)];
      const isPart = result?.status === 'partial' && !source?.allowsPartial;
      if (!result || (result.data !== undefined && !isPart)) continue;
      const cause = isPart ? partOnly(`“${source?.label}”`, result) : `The result of “${source?.label}” is not known.`;
      return { status: 'failed', reply: [`${cause} So “${label}” and what follows did not run.`] };
    }
    return undefined;
  }
}

/**
 * Lists these children of the step in the post that shows how far the work has come. The outermost work has that post.
 */
export function showSteps(parent: Step, steps: Pick<Planned, 'id' | 'label'>[]): void {
  const { board, questions } = parent.request;
  if (steps.length < 2 || (board && board.path !== parent.path)) return;
  const listed = steps.map(({ id, label }) => ({ id, label }));
  parent.set({ board: { slot: questions.length, ...board, path: parent.path, steps: listed } });
}

/** Adds to an outcome the ledger's account of which effects happened, and which may have. */
export async function reporting(step: Step, work: () => Promise<Outcome>): Promise<Outcome> {
  let stopped = false;
  const outcome = await work().catch((error) => {
    stopped = true;
    return error instanceof Stop ? error.outcome : Promise.reject(error);
  });
  const effects = step.descendants.flatMap(
    ({ attempts }) => attempts.findLast((each) => each.outcome && succeeded(each.outcome))?.outcome?.reply ?? [],
  );
  const doubts = (stopped ? [step.record, ...step.descendants] : []).flatMap(({ attempts, frozen, result }) =>
    result === undefined && attempts.some((each) => !each.outcome)
      ? `“${frozen && captionFor(frozen)}” had started, so it may have taken effect. Please check.`
      : [],
  );
  const isNew = (part: Part) => !outcome.reply.some((said) => digest(said) === digest(part));
  return { ...outcome, reply: [...effects.filter(isNew), ...outcome.reply, ...doubts] };
}
