import { reporting } from '../../gate/runner.ts';
import { Outcome, PLAN } from '../../request/record.ts';
import { Stop } from '../../request/step.ts';
import type { Candidate } from '../../routing/routing.ts';
import type { Skill } from '../../skill/skill.ts';
import type { ThreadContext } from '../context.ts';
import type { ConversationStep } from '../deps.ts';
import { isQuestion } from '../documents.ts';
import { conclusionOf } from './answer.ts';
import { type Done, Dossier, labelOf } from './dossier.ts';
import { type Brief, Loop, type Prepared, type Taken, type Wish } from './loop.ts';
import { askMove, asStep, type Move } from './move.ts';
import type { Survey } from './survey.ts';
import { vet } from './vet.ts';

const VOICE = { priority: 'reply' } as const;
const ELSEWHERE = 'other-skill';

/** Runs the steps of a message. Without a survey they were all read from it, and no model has a say. */
export function runMessage(
  top: ConversationStep,
  opening: Move,
  survey: Survey | undefined,
  context: ThreadContext,
): Promise<Outcome> {
  const { steps: limit } = top.deps.config.registry.limits;
  const count = opening.steps.length;
  if (count > limit && !top.child('plan').hasBegun)
    throw new Stop('refused', `That takes ${count} steps, and the limit is ${limit}. Ask for it in parts.`);
  return top.run({ kind: 'plan', result: Outcome }, (step) =>
    reporting(step, async () => {
      const brief = new MessageBrief(step, survey, context);
      const last = await new Loop(step, brief).run(opening);
      const isAsked = survey && last && isQuestion(step.text);
      return conclusionOf(step, brief.dossier, last && (isAsked ? 'answer' : last.next));
    }),
  );
}

export class MessageBrief implements Brief {
  readonly dossier: Dossier;
  readonly limit: number;
  readonly #step: ConversationStep;
  readonly #survey: Survey | undefined;
  readonly #context: ThreadContext;

  constructor(step: ConversationStep, survey: Survey | undefined, context: ThreadContext) {
    this.#step = step;
    this.#survey = survey;
    this.#context = context;
    this.dossier = new Dossier(step, step.text, context);
    this.limit = step.deps.config.registry.limits.steps;
  }

  async think(step: ConversationStep, need?: string, more: Record<string, string> = {}): Promise<Move | null> {
    const { deps, origin } = step;
    const { near = [], suggested = [] } = this.#survey ?? {};
    const fits = (name: string) => !need || deps.config.catalog.skills.get(name)?.reach === 'read';
    const skills = await deps.directory.offeredTo(
      origin,
      near.filter(fits).flatMap((name) => deps.config.catalog.skills.get(name) ?? []),
    );
    const usable = need ? await this.#callable(skills) : skills;
    const seems = this.dossier.calls.length === 0 && suggested.length > 0;
    const hints = need
      ? [`List only the step that finds this out, or none if only the asker can say: ${need}`]
      : seems
        ? [`By its words alone, it seems to be about: ${suggested.map(labelOf).join(', ')}`]
        : [];
    const others = need
      ? {}
      : { ...more, [ELSEWHERE]: 'a skill that is not listed here, which will be looked for by the task' };
    const move = await askMove(step, VOICE, this.dossier, { skills: usable, others, hints });
    if (!move) return null;
    const steps: Candidate[] = [];
    for (const each of move.steps) {
      const skill = each.skill === ELSEWHERE ? await this.#search(step, each.task ?? '') : each.skill;
      steps.push({ ...each, skill: skill ?? ELSEWHERE });
    }
    if (steps.every(({ skill }) => skill === ELSEWHERE) && this.dossier.calls.length === 0)
      return { steps: [], next: steps.length > 0 ? 'cannot' : move.next };
    return {
      ...move,
      steps: this.dossier.calls.length + this.dossier.remarks.size > 0 || need ? steps : asRead(steps, suggested),
    };
  }

  /** A read that lacks the very value that is looked for is of no use. */
  async #callable(skills: Skill[]): Promise<Skill[]> {
    const { deps, text } = this.#step;
    const readings = await Promise.all(
      skills.map(({ name }) => deps.config.router.interpret([{ skill: name, text }], this.#context)),
    );
    return skills.filter((_, at) => readings[at]?.isComplete);
  }

  /** Among all skills: by recall, or by a group and then a skill. */
  async #search(step: ConversationStep, task: string): Promise<string | undefined> {
    const { verdict, candidates, trail } = await step.deps.config.router.route(task, {
      urgency: step.urgency('reply'),
    });
    return verdict === 'sure' && trail[0]?.layer !== 'explicit' ? candidates[0]?.skill : undefined;
  }

  async prepare(step: ConversationStep, wish: Wish): Promise<Prepared> {
    if (wish.skill === ELSEWHERE) return { remark: 'The model wanted a further step, for which I have no skill.' };
    return this.#survey ? vet(step, { wish, survey: this.#survey, dossier: this.dossier, context: this.#context }) : {};
  }

  goesOn({ next, steps }: Move): boolean {
    // The reading has accounted for effects that it gave the values of.
    const isAllDone =
      this.#survey?.isAll && steps.every(({ args }) => args) && this.dossier.calls.every(({ acts }) => acts);
    return next === 'continue' && !isAllDone;
  }

  /** A failed read and a rejected argument are worth another try. A refusal, or any other failed effect, is for a person. */
  isFatal({ acts, outcome }: Done): boolean {
    return !this.#survey || ((acts || outcome.status === 'refused') && outcome.error?.kind !== 'invalid');
  }

  onSteps([first, another]: Taken[]): void {
    if (!first || another) {
      this.#step.set({ skill: PLAN, args: undefined, later: undefined });
      return;
    }
    const { pick, args, call } = first;
    const later =
      pick.when === undefined ? undefined : { when: pick.when, channel: pick.channel, skill: pick.skill, args };
    this.#step.set({ skill: (call ?? pick).skill, args: call?.args, later });
  }
}

/** Where the model names the reading's skills, and nothing has to be found out first, the steps are the reading's. */
function asRead(steps: Candidate[], read: Candidate[]): Candidate[] {
  // A pattern that took the whole message has the other steps' words among its values.
  const suggested = steps.length > 1 && read.length === 1 && read[0]?.exact ? [] : read;
  const named = (some: Candidate[], skill: string) => some.filter((each) => each.skill === skill);
  const firstOther = steps.findIndex(({ skill }) => named(steps, skill).length > named(suggested, skill).length);
  const agreed = new Set(steps.slice(0, firstOther < 0 ? undefined : firstOther).map(({ skill }) => skill));
  const rest = steps.filter(({ skill }) => !agreed.has(skill));
  return [
    ...suggested.filter(({ skill }) => agreed.has(skill)).map(asStep),
    // A sole step is the whole message.
    ...rest.map((step) => (steps.length > 1 ? step : { ...step, task: '' })),
  ];
}
