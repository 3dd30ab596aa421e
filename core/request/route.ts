import { line } from '../content.ts';
import { offeredTo } from '../policy/permission.ts';
import { Candidate, MAX_CHOICES, Routing } from '../routing/router.ts';
import { ask } from './question.ts';
import { type Step, Stop } from './step.ts';

/** How long a choice or a form stays open. */
export const REPLY_WITHIN_MS = 15 * 60_000;

/** Finds the skill that the message asks for, with the person's help if the router is unsure. */
export async function route(top: Step): Promise<Candidate> {
  const { runtime, message } = top;
  const { skills } = runtime.catalog;
  const routing = await top.run('route', Routing, (step) =>
    runtime.router.route(message.text, { signal: step.lease.cancelled }),
  );
  const [first] = routing.candidates;
  if (routing.verdict === 'sure' && first) return first;

  return top.run('choice', Candidate, async (step) => {
    const near = routing.candidates.flatMap((candidate) => skills.get(candidate.skill) ?? []);
    const offered = (await offeredTo(runtime, message.user, near)).slice(0, MAX_CHOICES);
    const list = offered.map(({ name, manifest }) => line`${{ strong: name }}: ${manifest.description}`);
    if (routing.verdict === 'unsure' && offered.length > 0) {
      const body = [offered.length > 1 ? 'Which of these do you mean?' : 'Do you mean this?', ...list];
      const options = offered.map((skill) => skill.name);
      const { last } = await ask(step, { topic: 'skill', kind: 'choice', body, options, expiresMs: REPLY_WITHIN_MS });
      const chosen = routing.candidates.find((candidate) => candidate.skill === last.value);
      if (chosen) return chosen;
    }
    if (offered.length === 0) throw new Stop('no_skill', `I have no skill for that which is open to ${message.user}.`);
    throw new Stop('no_skill', 'I have no skill for that. The nearest, which you can call with !name:', ...list);
  });
}
