import { line } from '../base/content.ts';
import { milliseconds } from '../base/duration.ts';
import { REPLY_WITHIN_MS, Stop } from '../request/step.ts';
import { isPublic } from '../request/visibility.ts';
import { dropPicksBefore, recordPick } from '../routing/picks.ts';
import { type Candidate, MAX_CHOICES, type Routing } from '../routing/routing.ts';
import { aboutPending } from './decline.ts';
import type { ConversationStep } from './deps.ts';

/** Asks which skill is meant. If none is worth a question, it ends the request with the nearest. */
export async function letPersonChoose(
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
