import { abridge, line } from '../base/content.ts';
import { openQuestions } from '../engine/record.ts';
import { REPLY_WITHIN_MS, Stop } from '../request/step.ts';
import type { Interpretation } from '../routing/interpretation.ts';
import { titleIn } from '../skill/heading.ts';
import type { ConversationStep } from './deps.ts';
import { pendingHere } from './follow-ups/thread.ts';

type Objection = NonNullable<Interpretation['objection']>;

/** Ends a request whose words are about a skill, but do not simply ask for it. */
export async function decline(step: ConversationStep, skill: string, objection: Objection): Promise<never> {
  const words = declineWords(step, skill, objection);
  if (['condition', 'dependent', 'destination'].includes(objection.kind)) throw new Stop('refused', words);
  throw new Stop('no_skill', `${words} ${(await aboutPending(step)) ?? ''}`.trim());
}

export function declineWords({ deps }: ConversationStep, name: string, objection: Objection): string {
  const skill = `“${titleIn(deps.config.catalog.skills, name)}”`;
  const words = `“${abridge(objection.words, 80)}”`;
  const needsModel = deps.config.model ? 'The model could not do that' : 'That needs a language model, and I have none';
  return {
    condition: `${words} is a condition that I would have to judge. ${needsModel}, so I ran nothing. Ask without it when the time has come.`,
    dependent: `${words} depends on what another step would find. ${needsModel}, so I ran nothing. Ask for one thing at a time.`,
    destination: `I answer where I am asked, and cannot honour ${words}, so I ran nothing.`,
    negation: `Understood. I did not run ${skill}.`,
    report: `That sounds like a report and not a request, so I did not run ${skill}.`,
    tentative: `That sounds undecided, so I did not run ${skill}. Tell me when you want it done.`,
    question: `I cannot answer that. I did not run ${skill}, since you only asked about it.`,
  }[objection.kind];
}

export function askWithoutTime(step: ConversationStep, skill: string, time: string) {
  const title = titleIn(step.deps.config.catalog.skills, skill);
  const body = [line`${{ strong: title }} takes no such date or time, so I cannot use “${time}”. Run it without that?`];
  return step.ask({
    topic: 'time',
    kind: 'choice',
    body,
    options: [skill],
    labels: ['Run it'],
    expiresMs: REPLY_WITHIN_MS,
  });
}

/** For a person whose words led nowhere, and who may have meant them for an open request. */
export async function aboutPending({ deps, request }: ConversationStep): Promise<string | undefined> {
  const pending = (await pendingHere(deps, request))?.request;
  if (!pending?.skill) return undefined;
  const questions = openQuestions(pending);
  const field = questions.find(({ kind }) => kind === 'form')?.options[0];
  const state = questions.some(({ kind }) => kind === 'unknown')
    ? 'Whether it happened is unknown'
    : `Say "cancel that" to withdraw it, or ${field ? `"${field}=…" to answer it` : '"no, I meant …" to correct it'}`;
  return `Your last request is still open. ${state}.`;
}
