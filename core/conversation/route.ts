import { line } from '../base/content.ts';
import { milliseconds } from '../base/duration.ts';
import { openQuestions } from '../engine/record.ts';
import { refusal } from '../gate/stops.ts';
import { REPLY_WITHIN_MS, Stop } from '../request/step.ts';
import { isPublic } from '../request/visibility.ts';
import { dropPicksBefore, recordPick } from '../routing/picks.ts';
import { Candidate, MAX_CHOICES, Routing } from '../routing/routing.ts';
import type { ConversationStep } from './deps.ts';
import { pendingHere } from './follow-ups/thread.ts';
import { answerQuestion, asRevision } from './follow-ups/with-model.ts';

const Revision = Candidate.nullable();

/** Finds the skill that the message asks for, with the person's help if the router is unsure. */
export function route(top: ConversationStep): Promise<Candidate> {
  return top.run({ kind: 'route', result: Candidate }, async (step) => {
    const { deps, origin } = step;
    const { basis, input } = step.request;
    if (basis?.pick) return basis.pick;
    if (input.kind === 'call') return { skill: input.skill, exact: true, args: input.args, line: input.line ?? '' };
    if (!(await deps.directory.isServed(origin)) && !deps.config.router.isCall(step.text)) {
      throw refusal(step, undefined, `No skill is open to you here, and your id is ${origin.user}.`);
    }
    const routing = await step.run({ kind: 'router', result: Routing }, consultRouter);
    const revision = await step.run({ kind: 'model', id: 'revision', result: Revision }, (inner) =>
      asRevision(inner, routing),
    );
    const [first] = routing.candidates;
    const sure = routing.verdict === 'sure' && first;
    const guessed = routing.trail[0]?.layer !== 'explicit' && !(sure && first.exact);
    step.set({ guessed });
    const pick = revision ?? (sure ? first : await letPersonChoose(step, routing));
    deps.config.router.countUse(pick.skill);
    return pick;
  });
}

function consultRouter(step: ConversationStep): Promise<Routing> {
  const { deps, text } = step;
  const rejected = step.request.basis?.rejected;
  return rejected
    ? deps.config.router.alternatives(text, rejected)
    : deps.config.router.route(text, step.urgency('reply'));
}

async function letPersonChoose(step: ConversationStep, { verdict, candidates, choices }: Routing): Promise<Candidate> {
  const { deps, origin } = step;
  const allowedAmong = async (some: Candidate[]) => {
    const skills = some.flatMap((candidate) => deps.config.catalog.skills.get(candidate.skill) ?? []);
    return (await deps.directory.offeredTo(origin, skills)).slice(0, MAX_CHOICES);
  };
  const options = verdict === 'unsure' ? await allowedAmong(candidates.slice(0, choices)) : [];
  const shown = options.length > 0 ? options : await allowedAmong(candidates);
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
  const pending = (await pendingHere(deps, step.request))?.request;
  if (pending?.skill) {
    const advice = 'Say "cancel that" to withdraw it, or "no, I meant …" to correct it';
    const state = openQuestions(pending).some(({ kind }) => kind === 'unknown')
      ? 'Whether it happened is unknown'
      : advice;
    throw new Stop('no_skill', `I have no skill for that. Your ${pending.skill} request is still open. ${state}.`);
  }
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
