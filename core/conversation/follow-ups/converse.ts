import type { Message } from '../../base/surface.ts';
import { Outcome } from '../../request/record.ts';
import type { ConversationDeps, ConversationStep } from '../deps.ts';
import { cancelRequests } from './cancel.ts';
import { followUp, takeNext } from './follow-up.ts';
import { intentOf } from './intent.ts';
import { questionAnswered, replyToQuestion } from './reply.ts';
import { type Arrival, pendingHere, subjectOf } from './thread.ts';

const Settled = Outcome.nullable();

/** How long "same for staging" needs no mention. */
const ATTENTION_MS = 3_600_000;

/**
 * Takes a message as part of its thread: an answer, a cancellation or a follow-up. Resolves to an outcome if that is
 * all it was. A follow-up leaves the request's `basis`, and goes on like any other.
 */
export function converse(top: ConversationStep): Promise<Outcome | null> {
  return top.run({ kind: 'conversation', result: Settled }, async (step): Promise<Outcome | null> => {
    const intent = intentOf(step.deps, step.request.input);
    const cancelled = intent?.kind === 'cancel' && intent.tentative ? await cancelRequests(step, intent) : null;
    if (cancelled) return cancelled;
    if (await replyToQuestion(step)) return { status: 'done', reply: [] };
    if ((await takeNext(step)) || !intent) return null;
    switch (intent.kind) {
      case 'cancel':
        return cancelRequests(step, intent);
      case 'thanks':
        return { status: 'done', reply: ['You are welcome.'] };
      case 'decide':
        return { status: 'refused', reply: ['That answers no card. Use the buttons on an open one.'] };
      default:
        return followUp(step, intent).then(() => null);
    }
  });
}

/** Whether a message in a thread, which does not mention the bot, is plainly meant for it. */
export async function isMeantForBot(deps: ConversationDeps, { text, ...origin }: Message): Promise<boolean> {
  const arrival: Arrival = { origin, input: { kind: 'words', text } };
  if (await questionAnswered(deps, arrival)) return true;
  const intent = intentOf(deps, arrival.input);
  if (!intent || intent.tentative || intent.kind === 'thanks' || intent.kind === 'decide') return false;
  if (intent.kind === 'cancel') return (await pendingHere(deps, arrival)) !== undefined;
  const latest = (await subjectOf(deps, arrival, () => true))?.request;
  return (
    latest?.origin.user === origin.user && (!latest.outcome || deps.requests.now() - latest.receivedAt < ATTENTION_MS)
  );
}
