import type { Runtime } from '../../runtime.ts';
import type { Message } from '../../surface.ts';
import { Outcome } from '../record.ts';
import type { Step } from '../step.ts';
import { callOff } from './call-off.ts';
import { followUp, takeNext } from './follow-up.ts';
import { intentOf } from './intent.ts';
import { questionAnswered, replyToQuestion } from './reply.ts';
import { pendingHere, subjectOf } from './thread.ts';

const Settled = Outcome.nullable();

/** How long "same for staging" needs no mention. */
const ATTENTION_MS = 3_600_000;

/**
 * Takes a message as part of its thread: an answer, a cancellation or a follow-up. Resolves to an outcome if that is
 * all it was. A follow-up leaves the request's `basis`, and goes on like any other.
 */
export function converse(top: Step): Promise<Outcome | null> {
  return top.run('conversation', Settled, async (step): Promise<Outcome | null> => {
    const intent = intentOf(step.runtime, step.message);
    const calledOff = intent?.kind === 'cancel' && intent.tentative ? await callOff(step, intent) : null;
    if (calledOff) return calledOff;
    if (await replyToQuestion(step)) return { status: 'done', reply: [] };
    if ((await takeNext(step)) || !intent) return null;
    switch (intent.kind) {
      case 'cancel':
        return callOff(step, intent);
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
export async function isMeantForBot(runtime: Runtime, message: Message): Promise<boolean> {
  const arrival = { message, receivedAt: runtime.now() + 1 };
  if (await questionAnswered(runtime, arrival)) return true;
  const intent = intentOf(runtime, message);
  if (!intent || intent.tentative || intent.kind === 'thanks' || intent.kind === 'decide') return false;
  if (intent.kind === 'cancel') return (await pendingHere(runtime, arrival)) !== undefined;
  const latest = (await subjectOf(runtime, arrival, () => true))?.request;
  return (
    latest?.message.user === message.user && (!latest.outcome || arrival.receivedAt - latest.receivedAt < ATTENTION_MS)
  );
}
