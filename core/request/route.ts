import { line } from '../content.ts';
import { milliseconds } from '../duration.ts';
import { isServed, offeredTo } from '../policy/permission.ts';
import { dropPicksBefore, recordPick } from '../routing/picks.ts';
import { Candidate, MAX_CHOICES, Routing } from '../routing/routing.ts';
import { pendingHere } from './conversation/thread.ts';
import { answerQuestion, asRevision } from './conversation/with-model.ts';
import { refusal } from './endings.ts';
import { ask, REPLY_WITHIN_MS } from './question.ts';
import { openQuestions } from './record.ts';
import { type Step, Stop } from './step.ts';

const Revision = Candidate.nullable();

/** Finds the skill that the message asks for, with the person's help if the router is unsure. */
export function route(top: Step): Promise<Candidate> {
  return top.run('route', Candidate, async (step) => {
    const { runtime, lease, message } = step;
    if (lease.request.basis?.pick) return lease.request.basis.pick;
    if (!(await isServed(runtime, message)) && !runtime.router.isCall(step.text)) {
      throw refusal(step, undefined, `No skill is open to you here, and your id is ${message.user}.`);
    }
    const routing = await step.run('router', Routing, consultRouter);
    const revision = await step.run('revision', Revision, (inner) => asRevision(inner, routing));
    const [first] = routing.candidates;
    const sure = routing.verdict === 'sure' && first;
    const guessed = routing.trail[0]?.layer !== 'explicit' && !(sure && first.exact);
    lease.note((draft) => Object.assign(draft, { guessed }));
    const pick = revision ?? (sure ? first : await letPersonChoose(step, routing));
    runtime.router.countUse(pick.skill);
    return pick;
  });
}

function consultRouter(step: Step): Promise<Routing> {
  const { runtime, lease, text } = step;
  const rejected = lease.request.basis?.rejected;
  return rejected ? runtime.router.alternatives(text, rejected) : runtime.router.route(text, step.urgency('reply'));
}

async function letPersonChoose(step: Step, { verdict, candidates, choices }: Routing): Promise<Candidate> {
  const { runtime, message } = step;
  const allowedAmong = async (some: Candidate[]) => {
    const skills = some.flatMap((candidate) => runtime.catalog.skills.get(candidate.skill) ?? []);
    return (await offeredTo(runtime, message, skills)).slice(0, MAX_CHOICES);
  };
  const options = verdict === 'unsure' ? await allowedAmong(candidates.slice(0, choices)) : [];
  const shown = options.length > 0 ? options : await allowedAmong(candidates);
  const list = shown.map(({ name, manifest }) => line`${{ strong: name }}: ${manifest.description}`);

  if (options.length > 0) {
    const body = [options.length > 1 ? 'Which of these do you mean?' : 'Do you mean this?', ...list];
    const names = options.map((skill) => skill.name);
    const { last } = await ask(step, {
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
  step.stopIfCalledOff();
  if (answer.length > 0) throw new Stop('no_skill', ...answer);
  const pending = (await pendingHere(runtime, step.lease.request))?.request;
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
async function remember({ runtime, message, lease, text }: Step, chosen: Candidate): Promise<Candidate> {
  const { store, secrets, registry, catalog } = runtime;
  const confidential = lease.request.private || catalog.skills.get(chosen.skill)?.manifest.private;
  if (message.direct || message.unseen || confidential) return chosen;
  const at = runtime.now();
  await recordPick(store, { text: secrets.mask(text), skill: chosen.skill, user: message.user, at });
  await dropPicksBefore(store, at - milliseconds(registry.retention));
  return chosen;
}
