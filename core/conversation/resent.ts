import { isWork, type Request, spelledOut } from '../request/record.ts';
import { indexes } from '../request/requests.ts';
import { Stop } from '../request/step.ts';
import type { ConversationStep } from './deps.ts';

const LOOK_BACK = 50;
/** A message that took this long to be stored was held up, whether or not the platform says so. */
const HELD_UP_AFTER_MS = 20_000;

/**
 * Someone who hears nothing says it again. If one of the two messages was held up until the other had been stored, they
 * are one request, and the second to arrive does nothing.
 */
export async function refuseIfResent({ deps, request, requestKey }: ConversationStep): Promise<void> {
  const { origin, input, receivedAt } = request;
  const wasHeldUp = origin.late || origin.redelivered || receivedAt - origin.sentAt > HELD_UP_AFTER_MS;
  if (!wasHeldUp || input.kind !== 'words' || isWork(request)) return;

  const gist = (each: Request) =>
    [
      each.origin.channel,
      spelledOut(each.input).toLowerCase().replace(/\s+/g, ' '),
      ...(each.origin.attachments ?? []).map(({ name }) => name),
    ].join();
  const meanwhile = { from: origin.sentAt, to: receivedAt, limit: LOOK_BACK, except: requestKey };
  for await (const { request: other } of deps.requests.latestIn(indexes.person(origin), meanwhile)) {
    if (gist(other) === gist(request) && !other.cancelledBy && other.outcome?.status !== 'refused')
      throw new Stop('refused', 'You sent this twice while I could not answer, so I take it only once.');
  }
}
