import type { Runtime } from '../../runtime.ts';
import type { Message } from '../../surface.ts';
import { Outcome, openQuestions } from '../record.ts';
import type { Step } from '../step.ts';
import { callOff } from './call-off.ts';
import { followUp, takeNext } from './follow-up.ts';
import { intentOf } from './intent.ts';
import { replyToQuestion } from './reply.ts';
import { before, first, pendingHere } from './thread.ts';

/** How long "same for staging" needs no mention. */
const ATTENTION_MS = 3_600_000;

/**
 * Takes a message as part of its thread: an answer, a cancellation or a follow-up. Resolves to an outcome if that is
 * all it was. A follow-up leaves the request's `basis`, and goes on as any request does.
 */
export function converse(top: Step): Promise<Outcome | null> {
  return top.run('conversation', Outcome.nullable(), async (step): Promise<Outcome | null> => {
    const intent = intentOf(step.runtime, step.message.text);
    if (await replyToQuestion(step, intent)) return { status: 'done', reply: [] };
    if ((await takeNext(step)) || !intent) return null;
    switch (intent.kind) {
      case 'cancel':
        return callOff(step);
      case 'thanks':
        return { status: 'done', reply: ['You are welcome.'] };
      case 'decide':
        return { status: 'refused', reply: ['Only the buttons on a card can approve or deny it.'] };
      default:
        return followUp(step, intent).then(() => null);
    }
  });
}

/** Whether a message in a thread, which does not mention the bot, is plainly meant for it. */
export async function isMeantForBot(runtime: Runtime, message: Message): Promise<boolean> {
  const arrival = { message, receivedAt: runtime.now() + 1 };
  const kind = intentOf(runtime, message.text)?.kind;
  if (kind === 'thanks' || kind === 'decide') return false;
  if (kind === undefined) {
    const hasForm = await pendingHere(runtime, arrival, (other) =>
      openQuestions(other).some((question) => question.kind === 'form' && !question.passedOver),
    );
    return hasForm !== undefined;
  }
  if (await pendingHere(runtime, arrival)) return true;
  const own = await first(before(runtime, arrival), (other) => other.message.user === message.user);
  return kind !== 'cancel' && own !== undefined && arrival.receivedAt - own.request.receivedAt < ATTENTION_MS;
}
