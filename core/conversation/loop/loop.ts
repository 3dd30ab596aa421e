import { z } from 'zod';
import { digest, type JsonObject } from '../../base/json.ts';
import type { Call } from '../../gate/deps.ts';
import { showSteps } from '../../gate/runner.ts';
import { type Frozen, succeeded } from '../../request/record.ts';
import { Stop } from '../../request/step.ts';
import { Candidate } from '../../routing/routing.ts';
import { mayAct } from '../../skill/skill.ts';
import { bind } from '../bind.ts';
import { callOf } from '../call.ts';
import type { ConversationStep } from '../deps.ts';
import { captionOfCall, type Done, type Dossier } from './dossier.ts';
import { checkBudget } from './limits.ts';
import { Move } from './move.ts';

/** What became of a step that the model proposed. */
export const Prepared = z.object({
  picks: z.array(Candidate).default([]),
  /** It has to wait until this is found out. */
  need: z.string().optional(),
  /** Why it is not to run. */
  remark: z.string().optional(),
  /** The skill whose later call would make that untrue. */
  lapsesWith: z.string().optional(),
  /** It may share a card with the steps beside it, since no result of theirs could change it. */
  standsAlone: z.boolean().default(false),
});
export type Prepared = z.input<typeof Prepared>;

/** A step on the agenda. */
export interface Wish extends Candidate {
  /** The model has had its chance to find out what it lacks. */
  hasLooked?: boolean;
  /** How many calls had ended when the model proposed it. */
  seen?: number;
  /** It only serves another step. */
  isLookUp?: boolean;
}

/** A step that is to run, with its arguments and its call once those are complete. */
export interface Taken {
  pick: Candidate;
  args?: JsonObject;
  call?: Call;
}

/** What differs between the work on a message and that of a sub-agent. */
export interface Brief {
  dossier: Dossier;
  /** The most calls that it may make. */
  limit: number;
  /** With a `need`, only the reads that could meet it. Null if the model gave no usable answer. */
  think(step: ConversationStep, need?: string): Promise<Move | null>;
  prepare(step: ConversationStep, wish: Wish): Promise<Prepared>;
  /** Whether the model gets another turn once this move is made. */
  goesOn(move: Move): boolean;
  /** Whether this failure ends the work. Otherwise it goes back to the model. */
  isFatal(failure: Done): boolean;
  /** Hears of all the steps so far, whenever there are more, and of their calls once those are known. */
  onSteps?(steps: Taken[]): void;
}

/**
 * The one loop: the model proposes steps, each gets its arguments and passes the gate, and the model sees the results.
 * Every turn is a recorded step, so on a later entry it takes the same way and repeats nothing.
 */
export class Loop {
  readonly #step: ConversationStep;
  readonly #brief: Brief;
  readonly #taken: Taken[] = [];
  #turns = 0;
  #preparations = 0;

  constructor(step: ConversationStep, brief: Brief) {
    this.#step = step;
    this.#brief = brief;
  }

  /** Resolves to the last move, or to null if the model gave out. Throws a `Stop` if the work is cut short. */
  async run(opening?: Move): Promise<Move | null> {
    const { calls } = this.#brief.dossier;
    for (let move = opening ?? (await this.#think()); move; move = await this.#think()) {
      const known = calls.length;
      const hasFailed = await this.#follow(move.steps.map((step) => ({ ...step, seen: known })));
      // With nothing new to see, it would only say the same again.
      if (calls.length === known || !(hasFailed || this.#brief.goesOn(move))) return move;
    }
    return null;
  }

  #think(need?: string): Promise<Move | null> {
    const id = `turn${++this.#turns}`;
    checkBudget(this.#step, id);
    return this.#step.run({ kind: 'model', id, result: Move.nullable() }, (own) => this.#brief.think(own, need));
  }

  /** Resolves to whether a step failed, in which case those after it are dropped. */
  async #follow(agenda: Wish[]): Promise<boolean> {
    while (agenda.length > 0) {
      const batch = await this.#takeBatch(agenda);
      const before = this.#brief.dossier.calls.length;
      const failure = await this.#perform(batch);
      if (!failure) continue;
      const { outcome } = failure;
      const ran = this.#brief.dossier.calls.length - before;
      if (!['denied', 'cancelled', 'expired'].includes(outcome.status) && !this.#brief.isFatal(failure)) {
        this.#brief.dossier.dropped.push(...[...batch.slice(ran), ...agenda].map(({ skill }) => skill));
        return true;
      }
      const left = batch.length + agenda.length - ran;
      const rest = left > 0 ? [`The ${left === 1 ? 'step' : `${left} steps`} after that did not run.`] : [];
      throw Stop.with({ ...outcome, reply: [...outcome.reply, ...rest] });
    }
    return false;
  }

  /** Takes from the front of the agenda the calls whose arguments can be known now. */
  async #takeBatch(agenda: Wish[]): Promise<Candidate[]> {
    const batch: Candidate[] = [];
    for (let wish = agenda[0]; wish; wish = agenda[0]) {
      const { picks, need, remark, lapsesWith, standsAlone } = await this.#prepare(wish);
      if (batch.length > 0 && !standsAlone) break;
      agenda.shift();
      if (need) {
        const reads = (await this.#think(need))?.steps ?? [];
        agenda.unshift(...reads.map((read) => ({ ...read, isLookUp: true })), { ...wish, hasLooked: true });
      }
      if (remark) this.#brief.dossier.remarks.set(remark, { lapsesWith });
      batch.push(...(wish.task === undefined ? picks : picks.filter((pick) => !this.#isRepeat(pick, batch))));
      if (batch.length > 0 && !standsAlone) break;
    }
    return batch;
  }

  async #prepare(wish: Wish): Promise<z.output<typeof Prepared>> {
    if (wish.task === undefined) return { picks: [wish], standsAlone: true };
    const id = `arguments${++this.#preparations}`;
    checkBudget(this.#step, id);
    return this.#step.run({ kind: 'model', id, result: Prepared }, async (own) =>
      Prepared.parse(await this.#brief.prepare(own, wish)),
    );
  }

  /** No effect is proposed twice. A read may be, once an effect could have changed its result. */
  #isRepeat({ skill, args }: Candidate, batch: Candidate[]): boolean {
    const earlier = [...this.#brief.dossier.calls, ...batch];
    const since = this.#acts(skill) ? 0 : earlier.findLastIndex((each) => this.#acts(each.skill)) + 1;
    // A form or an edit may have added to what was proposed.
    const proposed = this.#acts(skill) ? this.#taken.map(({ pick }) => pick) : [];
    return [...earlier.slice(since), ...proposed].some(
      (each) => digest([each.skill, each.args]) === digest([skill, args]),
    );
  }

  #acts(skill: string): boolean {
    return mayAct(this.#step.deps.config.catalog.skills, skill);
  }

  /** Runs them in order, and resolves to the first that does not succeed. */
  async #perform(batch: Candidate[]): Promise<Done | undefined> {
    const [step, { dossier, limit }, first] = [this.#step, this.#brief, this.#taken.length];
    if (batch.length === 0) return undefined;
    if (first + batch.length > limit) throw new Stop('failed', `I stopped at the limit of ${limit} steps.`);
    const taken = batch.map((pick): Taken => ({ pick }));
    this.#taken.push(...taken);
    this.#brief.onSteps?.(this.#taken);
    // Before the list of steps is shown, since a skill may make the request private.
    if (!step.child(idOf(first)).hasBegun) for (const { skill } of batch) await step.deps.gate.admit(step, skill);
    this.#show();
    for (const [at, each] of taken.entries()) {
      each.args = await bind(step, each.pick, `${idOf(first + at)}-bind`);
      each.call = callOf(step, each.pick, each.args);
    }
    this.#show();

    const calls = taken.flatMap(({ call }) => call ?? []);
    if (calls.length > 1) await this.#approveAhead(calls, first);
    for (const [at, call] of calls.entries()) {
      const id = idOf(first + at);
      if (!step.child(id).hasAttempts) checkBudget(step, id);
      const outcome = await step.deps.gate.call(step, id, call);
      // The card may have been edited.
      const args = step.child(id).record.frozen?.given ?? call.args;
      const done = {
        skill: call.skill,
        args,
        acts: this.#acts(call.skill),
        outcome,
        notes: Object.values(call.sources ?? {}),
      };
      dossier.calls.push(done);
      for (const [remark, { lapsesWith }] of dossier.remarks)
        if (lapsesWith === call.skill) dossier.remarks.delete(remark);
      if (!succeeded(outcome)) return done;
    }
    return undefined;
  }

  #show(): void {
    this.#brief.onSteps?.(this.#taken);
    const steps = this.#taken.map(({ pick, call }, at) => ({
      id: idOf(at),
      label: captionOfCall(this.#step, call ?? pick),
    }));
    showSteps(this.#step, steps);
  }

  /** One card for each set of approvers. A refusal of any of the calls comes before it. */
  async #approveAhead(calls: Call[], first: number): Promise<void> {
    const { gate } = this.#step.deps;
    const id = first === 0 ? 'approval' : `approval${first + 1}`;
    await this.#step.run({ kind: 'approval', id, result: z.null() }, async (own) => {
      const known: [ConversationStep, Frozen][] = [];
      for (const [at, call] of calls.entries()) {
        const child = this.#step.child(idOf(first + at), 'call');
        const frozen = await preview(child, call);
        if (frozen?.approval) known.push([child, frozen]);
      }
      for (const rule of new Set(known.map(([, { approval }]) => digest(approval))))
        await gate.approveTogether(
          own.child(rule.slice(0, 8)),
          known.filter(([, { approval }]) => digest(approval) === rule),
        );
      return null;
    });
  }
}

const idOf = (index: number) => `step${index + 1}`;

/** Undefined if the action cannot be prepared yet, as when an earlier step is to make its file. */
async function preview(step: ConversationStep, call: Call): Promise<Frozen | undefined> {
  try {
    return await step.deps.gate.prepare(step, call);
  } catch (error) {
    if (error instanceof Stop && error.outcome.error?.kind === 'not_found') return undefined;
    throw error;
  }
}
