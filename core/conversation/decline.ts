import { abridge } from '../base/content.ts';
import { openQuestions } from '../engine/record.ts';
import { Stop } from '../request/step.ts';
import type { Interpretation } from '../routing/interpretation.ts';
import type { ConversationStep } from './deps.ts';
import { pendingHere } from './follow-ups/thread.ts';

/** Ends a request whose words are about a skill, but do not simply ask for it. */
export async function decline(
  step: ConversationStep,
  skill: string,
  objection: NonNullable<Interpretation['objection']>,
): Promise<never> {
  const words = `“${abridge(objection.words, 80)}”`;
  const needsModel = step.deps.config.model ? 'I cannot do that' : 'That needs a language model, and I have none';
  switch (objection.kind) {
    case 'condition':
      throw new Stop(
        'refused',
        `${words} is a condition that I would have to judge. ${needsModel}, so I ran nothing. Ask without it when the time has come.`,
      );
    case 'dependent':
      throw new Stop(
        'refused',
        `${words} depends on what another step would find. ${needsModel}, so I ran nothing. Ask for one thing at a time.`,
      );
    case 'destination':
      throw new Stop('refused', `I answer where I am asked, and cannot honour ${words}, so I ran nothing.`);
  }
  const reply = {
    negation: `Understood. I did not run ${skill}.`,
    report: `Noted. I took that for news, and did not run ${skill}.`,
    tentative: `That sounds undecided, so I did not run ${skill}. Tell me when you want it done.`,
    question: `I cannot answer that. I did not run ${skill}, since you only asked about it.`,
  }[objection.kind];
  throw new Stop('no_skill', `${reply} ${(await aboutPending(step)) ?? ''}`.trim());
}

/** For a person whose words led nowhere, and who may have meant them for an open request. */
export async function aboutPending({ deps, request }: ConversationStep): Promise<string | undefined> {
  const pending = (await pendingHere(deps, request))?.request;
  if (!pending?.skill) return undefined;
  const state = openQuestions(pending).some(({ kind }) => kind === 'unknown')
    ? 'Whether it happened is unknown'
    : 'Say "cancel that" to withdraw it, or "no, I meant …" to correct it';
  return `Your ${pending.skill} request is still open. ${state}.`;
}
