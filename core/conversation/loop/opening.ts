import { abridge } from '../../base/content.ts';
import { markdown } from '../../base/markdown.ts';
import { argsOf } from '../../request/record.ts';
import type { StoredRequest } from '../../request/requests.ts';
import { Stop } from '../../request/step.ts';
import { choose, optionOf } from '../../routing/choose.ts';
import type { Interpretation } from '../../routing/interpretation.ts';
import { routable } from '../../routing/routable.ts';
import { type Candidate, isSureUnaided, type Routing } from '../../routing/routing.ts';
import { actsUnasked } from '../../skill/permission.ts';
import type { ThreadContext } from '../context.ts';
import type { ConversationStep } from '../deps.ts';
import { consultDocuments, isQuestion } from '../documents.ts';
import { replace } from '../follow-ups/follow-up.ts';
import { repeat } from '../follow-ups/repeat.ts';
import { subjectOf } from '../follow-ups/thread.ts';
import { answerFrom } from './answer.ts';
import { Dossier } from './dossier.ts';
import { MessageBrief } from './message.ts';
import { asStep, Move } from './move.ts';
import { nearSkills, type Survey } from './survey.ts';

/** How long a finished request can be revised in free words. */
const FRESH_MS = 15 * 60_000;
const CHANGE = 'change-last';

/**
 * The model's first move on a message. Null if it gave no usable answer, or is not worth asking. With no survey, its
 * step is ready to run. A message that needs no step but words ends here.
 */
export async function open(
  step: ConversationStep,
  routing: Routing,
  read: Interpretation | undefined,
  context: ThreadContext,
): Promise<(Move & { survey?: Survey }) | null> {
  const { deps, origin } = step;
  const { parts, fitting, verdict } = routing;
  const isSure = isSureUnaided(routing);
  const canDoWithout = isSure && read?.isComplete && !read.objection;
  if (canDoWithout && !step.child('opening').hasBegun && !deps.config.router.trust?.worthAsking()) return null;
  const suggested = verdict === 'sure' ? (read?.picks ?? []) : [];
  const isAll = read?.unused.length === 0 && !read.objection;
  const nearest = await nearSkills(step, suggested, context);
  // It has seen these and turned them down, and the thread adds nothing.
  const isStray = verdict === 'none' && routing.trail.some(({ layer }) => layer === 'model');
  const isAlone = (await context.transcript()).length === 0;
  const survey = { suggested, isSure, isAll, parts, fitting, ...nearest, ...(isStray && isAlone && { near: [] }) };
  const move = await firstMove(step, survey, read, context);
  if (move?.steps[0]?.skill === CHANGE) {
    const steps = await step.run({ kind: 'other', id: 'revision', result: Move.shape.steps }, revision);
    return steps.length > 0 ? { steps, next: 'show' } : null;
  }
  if (!move || move.steps.length > 0) return move && { ...move, survey };

  if (!step.request.basis) await consultDocuments(step);
  const wantsWords = isQuestion(step.text) || (move.next === 'answer' && !isAlone);
  const mayAnswer = wantsWords && (await deps.directory.hasRole(origin.user, ['everyone']));
  const prose = mayAnswer ? await answerFrom(step, new Dossier(step, step.text, context)) : '';
  step.stopIfCancelled();
  if (prose) throw new Stop('no_skill', ...markdown(prose), 'That is the model’s own answer. Nothing was run.');
  return move;
}

function firstMove(
  parent: ConversationStep,
  survey: Survey,
  read: Interpretation | undefined,
  context: ThreadContext,
): Promise<Move | null> {
  const isClear = survey.suggested.length > 0 && read?.isComplete && !read.objection;
  return parent.run({ kind: 'model', id: 'opening', result: Move.nullable() }, async (step) => {
    const earlier = await revisable(step);
    const last = earlier && abridge(`${earlier.request.skill} ${JSON.stringify(argsOf(earlier.request) ?? {})}`, 300);
    const others: Record<string, string> = last
      ? { [CHANGE]: `redo the asker’s last request with a change: ${last}` }
      : {};
    const proposed = await new MessageBrief(step, survey, context).think(step, undefined, others);
    const isChange = proposed?.steps[0]?.skill === CHANGE;
    if (!proposed || (isChange && !isClear)) return proposed;
    const steps = proposed.steps.filter(({ skill }) => skill !== CHANGE);
    const isRefused = survey.isSure && steps.length === 0 && !read?.objection;
    if (isClear || isRefused) return heldToReading(step, survey, { ...proposed, steps }, isChange);
    // A model that looks something up and then stops has forgotten what that was for.
    const isPending =
      ['condition', 'dependent'].includes(read?.objection?.kind ?? '') &&
      steps.length > 0 &&
      proposed.next !== 'continue';
    const forgotten = isPending
      ? survey.suggested.filter(({ skill }) => !steps.some((each) => each.skill === skill))
      : [];
    return { ...proposed, steps: [...steps, ...forgotten.map(asStep)] };
  });
}

/** A model that drops what the words plainly ask for is asked about that alone. A weak one then gives way. */
async function heldToReading(
  step: ConversationStep,
  { suggested, near }: Survey,
  move: Move,
  isChange: boolean,
): Promise<Move> {
  const { catalog, router, model } = step.deps.config;
  const lacks = (some: Candidate[]) => (one: Candidate) => !some.some(({ skill }) => skill === one.skill);
  const dropped = suggested.find(lacks(move.steps));
  const isLookingFirst = move.next === 'continue' && move.steps.length > 0;
  if (!dropped) router.trust?.record(false);
  if (!model || !dropped || isLookingFirst) return move;
  const [rival] = [...move.steps, ...near.map((skill) => ({ skill, exact: false }))].filter(lacks(suggested));
  const rivals = [dropped, rival].flatMap((each) => catalog.skills.get(each?.skill ?? '') ?? []);
  const options = rivals.map((skill) =>
    optionOf({ skill: routable(skill), examples: skill.examples.slice(0, 2).map(({ text }) => text) }),
  );
  const choice = await choose({ model, ...step.urgency('reply') }, 'skill', step.text, options);
  const own = move.steps.find(lacks(suggested));
  if (choice && (own ? choice.name === own.skill : choice.name !== dropped.skill))
    return isChange ? { steps: [{ skill: CHANGE, exact: false }], next: 'show' } : move;
  router.trust?.record(true);
  return { steps: suggested.map(asStep), next: 'show' };
}

/** The sender's last request, if free words such as "shorter" may still change it. */
async function revisable({ deps, origin, request }: ConversationStep): Promise<StoredRequest | undefined> {
  if (request.basis) return undefined;
  const earlier = await subjectOf(
    deps,
    request,
    (other) => other.origin.user === origin.user && other.skill !== undefined,
  );
  const skill = deps.config.catalog.skills.get(earlier?.request.skill ?? '');
  // The model's reading may lead to a card, but never straight to an effect.
  if (!earlier || !skill || actsUnasked(skill)) return undefined;
  return !earlier.request.outcome || deps.requests.now() - earlier.request.receivedAt <= FRESH_MS ? earlier : undefined;
}

async function revision(step: ConversationStep): Promise<Candidate[]> {
  const earlier = await revisable(step);
  if (!earlier) return [];
  return [await repeat(step, earlier.request, step.text, earlier.request.outcome ? [] : await replace(step, earlier))];
}
