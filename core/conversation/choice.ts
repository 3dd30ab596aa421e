import { line } from '../base/content.ts';
import { milliseconds } from '../base/duration.ts';
import { REPLY_WITHIN_MS, Stop } from '../request/step.ts';
import { isPublic } from '../request/visibility.ts';
import type { Context } from '../routing/context.ts';
import { dropPicksBefore, recordPick } from '../routing/picks.ts';
import { type Candidate, MAX_CHOICES, type Routing } from '../routing/routing.ts';
import { headingOf, shortFields } from '../skill/heading.ts';
import type { Skill } from '../skill/skill.ts';
import { aboutPending } from './decline.ts';
import type { ConversationStep } from './deps.ts';

export const NO_SKILL = 'I have no skill for that. Say "help" to see what you may use.';

/** Asks which skill is meant. If none is worth a question, it ends the request with the nearest. */
export async function letPersonChoose(
  step: ConversationStep,
  { verdict, candidates, choices, near }: Routing,
  context: Context,
): Promise<Candidate> {
  const { deps, origin } = step;
  const allowedAmong = async (some: Candidate[]) => {
    const skills = some.flatMap((candidate) => deps.config.catalog.skills.get(candidate.skill) ?? []);
    return (await deps.directory.offeredTo(origin, skills)).slice(0, MAX_CHOICES);
  };
  const options = verdict === 'unsure' ? await allowedAmong(candidates.slice(0, choices)) : [];
  if (options.length > 0) {
    const name = await askWhich(step, options, context);
    const chosen = candidates.find((candidate) => candidate.skill === name);
    if (chosen) return remember(step, chosen);
  }
  const pending = await aboutPending(step);
  if (pending) throw new Stop('no_skill', `I have no skill for that. ${pending}`);
  const shown = options.length > 0 ? options : await allowedAmong(candidates.slice(0, near));
  if (shown.length === 0) throw new Stop('no_skill', NO_SKILL);
  throw new Stop('no_skill', 'I have no skill for that. The nearest:', ...shown.map(lineOf));
}

/** Resolves to the name of the skill that the person picks. */
export async function askWhich(step: ConversationStep, skills: Skill[], context: Context): Promise<string> {
  const { config, secrets } = step.deps;
  const headings = await Promise.all(
    skills.map(async ({ name, manifest }) => {
      const { picks } = await config.router.interpret([{ skill: name, text: step.text }], context);
      // One of several calls would pass for all of them.
      return headingOf(manifest, secrets.mask(picks.length === 1 ? (picks[0]?.args ?? {}) : {}));
    }),
  );
  const options = skills.map(({ name }) => name);
  const isShared = (title: string) => headings.filter((each) => each.title === title).length > 1;
  const labels = headings.map(({ title }, at) => (isShared(title) ? `${options[at]}: ${title}` : title));
  const body = [
    skills.length > 1 ? 'Which of these do you mean?' : 'Do you mean this?',
    ...headings.map((heading, at) => {
      const values = shortFields(heading)
        .map(({ label, value }) => ` · ${label}: ${value}`)
        .join('');
      return line`${skills.length > 1 ? `${at + 1}. ` : ''}${{ strong: labels[at] ?? '' }}${values}`;
    }),
  ];
  const question = { topic: 'skill', kind: 'choice', body, options, labels, expiresMs: REPLY_WITHIN_MS } as const;
  return (await step.ask(question)).last.value;
}

const lineOf = ({ name, manifest }: Skill) => line`• ${manifest.description}: ${{ mono: `!${name}` }}`;

/** Admins read the picks, so only what the channel saw is kept. */
async function remember({ deps, origin, request, text }: ConversationStep, chosen: Candidate): Promise<Candidate> {
  const keepsWords = deps.config.registry.trace.content === 'full';
  if (!keepsWords || !isPublic(request) || deps.visibility.isPrivateSkill(chosen.skill)) return chosen;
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
