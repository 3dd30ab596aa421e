import { isWork, type Request, spelledOut } from '../request/record.ts';
import { indexes } from '../request/requests.ts';
import { Stop } from '../request/step.ts';
import type { ConversationStep } from './deps.ts';

const LOOK_BACK = 50;
/** Someone who hears nothing says it again within this. */
const PATIENCE_MS = 600_000;

/**
 * If a message was held up, and the same words were sent before either had an answer, the two are one request. The
 * second to arrive does nothing.
 */
export async function refuseIfResent({ deps, request, requestKey }: ConversationStep): Promise<void> {
  const { origin, input, receivedAt } = request;
  if (!(origin.late || origin.redelivered) || input.kind !== 'words' || isWork(request)) return;

  const gist = (each: Request) =>
    [
      each.origin.channel,
      // A follow-up such as "do it again" means something else in each thread.
      each.basis && each.origin.thread,
      spelledOut(each.input).toLowerCase().replace(/\s+/g, ' '),
      ...(each.origin.attachments ?? []).map(({ name }) => name),
    ].join();
  const hadAnswer = ({ deliveries }: Request) =>
    Object.values(deliveries).some(({ reference, triedAt }) => reference && triedAt < origin.sentAt);
  const bounds = { from: origin.sentAt - PATIENCE_MS, to: receivedAt, limit: LOOK_BACK, except: requestKey };
  for await (const { request: other } of deps.requests.latestIn(indexes.person(origin), bounds)) {
    if (gist(other) === gist(request) && !hadAnswer(other) && !other.cancelledBy && other.outcome?.status !== 'refused')
      throw new Stop('refused', 'You sent this twice while I could not answer, so I ignored this copy.');
  }
}
