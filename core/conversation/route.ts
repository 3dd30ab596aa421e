import { z } from 'zod';
import { line } from '../base/content.ts';
import { milliseconds } from '../base/duration.ts';
import { refusal } from '../gate/stops.ts';
import { REPLY_WITHIN_MS, Stop } from '../request/step.ts';
import { isPublic } from '../request/visibility.ts';
import { type Interpretation, notesOf } from '../routing/interpretation.ts';
import { dropPicksBefore, recordPick } from '../routing/picks.ts';
import { Candidate, MAX_CHOICES, Routing } from '../routing/routing.ts';
import type { ThreadContext } from './context.ts';
import { aboutPending, askWithoutTime, decline } from './decline.ts';
import type { ConversationStep } from './deps.ts';
import { consultDocuments } from './documents.ts';
import { asStep, Move } from './loop/move.ts';
import { isExplained, mayHoldMore, nearSkills, Survey } from './loop/survey.ts';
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
    router.countUse(picks.skill);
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
  const isSure = routing.verdict === 'sure' && !isModelsChoice(routing);
  if (!request.basis && (!isSure || (likeliest && fitsBadly(step, likeliest)))) await consultDocuments(step);
  const needsModel =
    deps.config.model &&
    !request.basis?.rejected &&
    routing.trail[0]?.layer !== 'explicit' &&
    !(likeliest && (await isExplained(step, routing, likeliest, context)));
  const aided = needsModel && (await withModel(step, routing, likeliest, context));
  if (aided) return aided;
  if (needsModel && routing.verdict === 'sure' && isModelsChoice(routing))
    routing = { ...routing, verdict: 'unsure', choices: MAX_CHOICES };

  // Whoever presses "Let me choose" has said that they do want something run.
  if (first && likeliest?.objection && !request.basis?.rejected) await decline(step, first.skill, likeliest.objection);

  const chosen = first && routing.verdict === 'sure' ? first : await letPersonChoose(step, routing);
  const interpretation = (chosen === first && likeliest) || (await interpret(chosen));
  const { picks, otherTime } = interpretation;
  const [pick = chosen, ...more] = picks;
  const isOpen = deps.config.model && (await Promise.all(picks.map((each) => mayHoldMore(step, each)))).includes(true);
  const isUnchecked = routing.verdict === 'sure' && isModelsChoice(routing) && !pick.exact;
  if ((isOpen || isUnchecked) && !(needsModel && routing.verdict === 'sure')) {
    const survey = {
      suggested: picks,
      parts: routing.parts,
      ...(await nearSkills(step, picks, context)),
      isSure: !isUnchecked,
      isChosen: !isUnchecked,
    };
    return { ...asStep(pick), more: more.map(asStep), survey };
  }
  if (otherTime) await askWithoutTime(step, chosen.skill, otherTime);
  const notes = notesOf(interpretation);
  if (notes.length > 0) step.set({ notes });
  // The person has seen the skill in the choice, and no argument is read.
  const isBare = notes.length + Object.keys(pick.args ?? {}).length === 0 && !pick.when && more.length === 0;
  const isSeen = routing.verdict !== 'sure' && isBare;
  return { ...pick, ...(isSeen && { confirm: false }), ...(more.length > 0 && { more }) };
}

/** Undefined leaves the message to code and the person, as if there were no model. */
async function withModel(
  step: ConversationStep,
  routing: Routing,
  read: Interpretation | undefined,
  context: ThreadContext,
): Promise<Picks | undefined> {
  const { deps, origin } = step;
  const isSure = routing.verdict === 'sure' && !isModelsChoice(routing);
  const isClear = isSure && read?.isComplete && !read.objection;
  if (isClear && !step.child('opening').hasBegun && !deps.config.router.trust?.worthAsking()) return undefined;
  const suggested = routing.verdict === 'sure' ? (read?.picks ?? []) : [];
  const { parts, fitting } = routing;
  const survey = { suggested, isSure, parts, fitting, ...(await nearSkills(step, suggested, context)) };
  const { openingFor, ownAnswer } = await import('./loop/opening.ts');
  const move = await openingFor(step, survey, read, context);
  if (!move) return undefined;
  const [first, ...more] = move.steps;
  if (first) return first.task === undefined ? first : { ...first, more, survey, next: move.next };

  await consultDocuments(step);
  const mayAnswer = move.next === 'answer' && (await deps.directory.hasRole(origin.user, ['everyone']));
  const answer = mayAnswer ? await ownAnswer(step, context) : [];
  step.stopIfCancelled();
  if (answer.length > 0) throw new Stop('no_skill', ...answer);
  if (read?.objection && suggested[0]) await decline(step, suggested[0].skill, read.objection);
  // A model that chose a skill and then would not use it is in two minds, so the person decides.
  const isTorn = !isSure && suggested.length > 0;
  if (!isTorn) await letPersonChoose(step, { ...routing, verdict: 'none' });
  return undefined;
}

const isModelsChoice = ({ trail }: Routing) => trail.some(({ layer }) => layer === 'model');

/** It asks about an action, or has words that the skill does not know, and no sure values or none about the team. */
function fitsBadly(
  { deps }: ConversationStep,
  { objection, picks: [pick], isComplete, isPartial }: Interpretation,
): boolean {
  if (objection?.kind === 'question') return true;
  const isPure = deps.config.catalog.skills.get(pick?.skill ?? '')?.effect === 'pure';
  return Boolean(pick?.loose && (!isComplete || (isPartial && (isPure || pick.loose.length > 0))));
}

async function letPersonChoose(
  step: ConversationStep,
  { verdict, candidates, choices, near }: Routing,
): Promise<Candidate> {
  const { deps, origin } = step;
  const allowedAmong = async (some: Candidate[]) => {
    const skills = some.flatMap((candidate) => deps.config.catalog.skills.get(candidate.skill) ?? []);
    return (await deps.directory.offeredTo(origin, skills)).slice(0, MAX_CHOICES);
  };
  const options = verdict === 'unsure' ? await allowedAmong(candidates.slice(0, choices)) : [];
  const shown = options.length > 0 ? options : await allowedAmong(candidates.slice(0, near));
  const list = shown.map(({ name, manifest }) => line`${{ strong: name }}: ${manifest.description}`);

  if (options.length > 0) {
    const body = [options.length > 1 ? 'Which of these do you mean?' : 'Do you mean this?', ...list];
    const names = options.map((skill) => skill.name);
    const { last } = await step.ask({
      topic: 'skill',
      kind: 'choice',
      body,
      options: names,
      expiresMs: REPLY_WITHIN_MS,
    });
    const chosen = candidates.find((candidate) => candidate.skill === last.value);
    if (chosen) return remember(step, chosen);
  }
  const pending = await aboutPending(step);
  if (pending) throw new Stop('no_skill', `I have no skill for that. ${pending}`);
  if (list.length === 0) throw new Stop('no_skill', 'I have no skill for that. Say "help" to see what you may use.');
  throw new Stop('no_skill', 'I have no skill for that. The nearest, which you can call with !name:', ...list);
}

/** Admins read the picks, so only what the channel saw is kept. */
async function remember({ deps, origin, request, text }: ConversationStep, chosen: Candidate): Promise<Candidate> {
  if (!isPublic(request) || deps.visibility.isPrivateSkill(chosen.skill)) return chosen;
  const {
    secrets,
    config: { registry },
    requests: { store },
  } = deps;
  const at = deps.requests.now();
  await recordPick(store, { text: secrets.mask(text), skill: chosen.skill, user: origin.user, at });
  await dropPicksBefore(store, at - milliseconds(registry.retention));
  return chosen;
}
