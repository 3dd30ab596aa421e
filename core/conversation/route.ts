import { z } from 'zod';
import { refusal } from '../gate/stops.ts';
import { Stop } from '../request/step.ts';
import { type Interpretation, notesOf } from '../routing/interpretation.ts';
import { Candidate, isSureUnaided, MAX_CHOICES, Routing } from '../routing/routing.ts';
import { titleIn } from '../skill/heading.ts';
import { letPersonChoose } from './choice.ts';
import type { ThreadContext } from './context.ts';
import { askWithoutTime, decline } from './decline.ts';
import type { ConversationStep } from './deps.ts';
import { consultDocuments } from './documents.ts';
import { asStep, Move } from './loop/move.ts';
import { mayHoldMore, nearSkills, needsNoModel, Survey } from './loop/survey.ts';
import { courtesyIn } from './manners.ts';

/** The first call that a message makes, and any others. With a survey, the model has a say in the rest. */
const Picks = Candidate.extend({
  more: z.array(Candidate).optional(),
  survey: Survey.optional(),
  next: Move.shape.next.optional(),
});
type Picks = z.infer<typeof Picks>;

/** Finds the calls that the message asks for, with the help of the model or the person where code is unsure. */
export function route(top: ConversationStep, context: ThreadContext): Promise<Picks> {
  return top.run({ kind: 'route', result: Picks }, async (step) => {
    const { deps, origin, text } = step;
    const { basis, input } = step.request;
    const { router } = deps.config;
    if (basis?.pick) return basis.pick;
    if (input.kind === 'call') return { skill: input.skill, exact: true, args: input.args, line: input.line ?? '' };
    if (!(await deps.directory.isServed(origin)) && !router.isCall(text)) {
      throw refusal(step, undefined, `No skill is open to you here, and your id is ${origin.user}.`);
    }
    const routing = await step.run({ kind: 'router', result: Routing }, (inner) =>
      basis?.rejected
        ? router.alternatives(text, basis.rejected, context)
        : router.route(text, { ...context, urgency: inner.urgency('reply') }),
    );
    const [first] = routing.candidates;
    const isNamed = routing.trail[0]?.layer === 'explicit';
    const isSure = routing.verdict === 'sure';
    step.set({ guessed: !isNamed && !(isSure && first?.exact && !routing.parts) });
    const picks: Picks = isNamed && isSure && first ? first : await understand(step, routing, context);
    if (picks.confirm || (picks.survey && !picks.exact)) step.set({ guessed: true });
    return picks;
  });
}

async function understand(step: ConversationStep, routing: Routing, context: ThreadContext): Promise<Picks> {
  const { deps, text, request } = step;
  const interpret = ({ skill }: Candidate) => deps.config.router.interpret(routing.parts ?? [{ skill, text }], context);
  const [first] = routing.candidates;
  const likeliest = first && routing.verdict !== 'none' ? await interpret(first) : undefined;
  const courtesy = routing.verdict !== 'sure' || likeliest?.objection ? courtesyIn(text) : undefined;
  if (courtesy && !request.basis) throw new Stop('done', courtesy.reply);
  if (!request.basis && (!isSureUnaided(routing) || (likeliest && fitsBadly(step, likeliest))))
    await consultDocuments(step);

  const needsModel = deps.config.model && !(await needsNoModel(step, routing, likeliest, context));
  const opening = needsModel
    ? await (await import('./loop/opening.ts')).open(step, routing, likeliest, context)
    : undefined;
  if (opening?.steps[0])
    return { ...opening.steps[0], more: opening.steps.slice(1), survey: opening.survey, next: opening.next };
  // Whoever presses "Let me choose" has said that they do want something run.
  if (first && likeliest?.objection && !request.basis?.rejected) await decline(step, first.skill, likeliest.objection);

  // A model that chose a skill and then would not use it is in two minds, so the person decides.
  const isTorn = routing.verdict === 'sure' && !isSureUnaided(routing);
  const doubted: Routing = opening
    ? { ...routing, verdict: isTorn ? 'unsure' : 'none', choices: MAX_CHOICES }
    : routing;
  const chosen = first && doubted.verdict === 'sure' ? first : await letPersonChoose(step, doubted, context);
  const interpretation = (chosen === first && likeliest) || (await interpret(chosen));
  const { picks, otherTime } = interpretation;
  const [pick = chosen, ...more] = picks;
  const isChosen = doubted.verdict !== 'sure' || isSureUnaided(routing);
  if (deps.config.model && opening !== null && (!isChosen || (await mayHoldMore(step, picks)))) {
    const survey = {
      suggested: picks,
      parts: routing.parts,
      isSure: isChosen,
      isChosen,
      ...(await nearSkills(step, picks, context)),
    };
    return { ...asStep(pick), more: more.map(asStep), survey };
  }

  if (otherTime) await askWithoutTime(step, chosen.skill, otherTime);
  const notes = notesOf(interpretation, (name) => titleIn(deps.config.catalog.skills, name));
  if (notes.length > 0) step.set({ notes });
  // The person has seen the skill in the choice, and no argument is read.
  const isBare = notes.length + Object.keys(pick.args ?? {}).length === 0 && !pick.when && more.length === 0;
  const isSeen = doubted.verdict !== 'sure' && isBare;
  return { ...pick, ...(isSeen && { confirm: false }), ...(more.length > 0 && { more }) };
}

/** It asks about an action, or has words that the skill does not know, and no sure values or none about the team. */
function fitsBadly(
  { deps }: ConversationStep,
  { objection, picks: [pick], isComplete, isPartial }: Interpretation,
): boolean {
  if (objection?.kind === 'question') return true;
  const isPure = deps.config.catalog.skills.get(pick?.skill ?? '')?.effect === 'pure';
  return Boolean(pick?.loose && (!isComplete || (isPartial && (isPure || pick.loose.length > 0))));
}
