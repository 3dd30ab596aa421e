import { z } from 'zod';
import { line } from '../base/content.ts';
import { milliseconds } from '../base/duration.ts';
import { propertiesOf } from '../base/shape.ts';
import { refusal } from '../gate/stops.ts';
import { REPLY_WITHIN_MS, Stop } from '../request/step.ts';
import { isPublic } from '../request/visibility.ts';
import type { Context } from '../routing/context.ts';
import { type Interpretation, notesOf } from '../routing/interpretation.ts';
import { dropPicksBefore, recordPick } from '../routing/picks.ts';
import { Candidate, MAX_CHOICES, Routing } from '../routing/routing.ts';
import { contextOf } from './context.ts';
import { aboutPending, decline } from './decline.ts';
import type { ConversationStep } from './deps.ts';
import { asRevision } from './follow-ups/with-model.ts';
import { courtesyIn } from './manners.ts';
import { answerQuestion, consultDocuments } from './questions.ts';

const Revision = Candidate.nullable();

/** The first call that a message makes, and any others. */
const Picks = Candidate.extend({ more: z.array(Candidate).optional() });
type Picks = z.infer<typeof Picks>;

/** Finds the calls that the message asks for, with the person's help if the router is unsure. */
export function route(top: ConversationStep): Promise<Picks> {
  return top.run({ kind: 'route', result: Picks }, async (step) => {
    const { deps, origin, text } = step;
    const { basis, input } = step.request;
    const { router } = deps.config;
    if (basis?.pick) return basis.pick;
    if (input.kind === 'call') return { skill: input.skill, exact: true, args: input.args, line: input.line ?? '' };
    if (!(await deps.directory.isServed(origin)) && !router.isCall(text)) {
      throw refusal(step, undefined, `No skill is open to you here, and your id is ${origin.user}.`);
    }
    const context = contextOf(deps, step.request);
    const routing = await step.run({ kind: 'router', result: Routing }, (inner) =>
      basis?.rejected
        ? router.alternatives(text, basis.rejected, context)
        : router.route(text, { ...context, urgency: inner.urgency('reply') }),
    );
    const revision = await step.run({ kind: 'model', id: 'revision', result: Revision }, (inner) =>
      asRevision(inner, routing),
    );
    const [first] = routing.candidates;
    const isNamed = routing.trail[0]?.layer === 'explicit';
    const isSure = routing.verdict === 'sure';
    step.set({ guessed: !isNamed && !(isSure && first?.exact && !routing.parts) });
    const picks = revision ?? (isNamed && isSure && first ? first : await understand(step, routing, context));
    if (picks.confirm) step.set({ guessed: true });
    router.countUse(picks.skill);
    return picks;
  });
}

async function understand(step: ConversationStep, routing: Routing, context: Context): Promise<Picks> {
  const { deps, text, request } = step;
  const interpret = ({ skill }: Candidate) => deps.config.router.interpret(routing.parts ?? [{ skill, text }], context);
  const [first] = routing.candidates;
  const likeliest = first && routing.verdict !== 'none' ? await interpret(first) : undefined;
  const courtesy = routing.verdict !== 'sure' || likeliest?.objection ? courtesyIn(text) : undefined;
  if (courtesy && !request.basis) throw new Stop('done', courtesy.reply);
  const fitsNoSkill = routing.verdict !== 'sure' || (likeliest && fitsBadly(step, likeliest));
  if (fitsNoSkill && !request.basis) await consultDocuments(step);
  // Whoever presses "Let me choose" has said that they do want something run.
  if (first && likeliest?.objection && !request.basis?.rejected) await decline(step, first.skill, likeliest.objection);

  const chosen = first && routing.verdict === 'sure' ? first : await letPersonChoose(step, routing);
  const interpretation = (chosen === first && likeliest) || (await interpret(chosen));
  const { picks, otherTime } = interpretation;
  if (otherTime) await askWithoutTime(step, chosen.skill, otherTime);
  // A model fills in what the reading could not.
  const notes = notesOf({ ...interpretation, isPartial: interpretation.isPartial && !deps.config.model });
  if (notes.length > 0) step.set({ notes });
  const [pick = chosen, ...more] = picks;
  // The person has seen the skill in the choice, and no argument is read or left to a model.
  const isBare = notes.length + Object.keys(pick.args ?? {}).length === 0 && !pick.when && more.length === 0;
  const isSeen = routing.verdict !== 'sure' && isBare && !(deps.config.model && (await hasArguments(step, chosen)));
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

async function hasArguments(step: ConversationStep, { skill }: Candidate): Promise<boolean> {
  return propertiesOf((await step.deps.gate.open(step, skill)).body.input.schema).size > 0;
}

function askWithoutTime(step: ConversationStep, skill: string, time: string) {
  const body = [line`${{ strong: skill }} has no place for “${time}”. Run it without that?`];
  return step.ask({ topic: 'time', kind: 'choice', body, options: [skill], expiresMs: REPLY_WITHIN_MS });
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
  const answer = verdict === 'none' ? await answerQuestion(step) : [];
  step.stopIfCancelled();
  if (answer.length > 0) throw new Stop('no_skill', ...answer);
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
