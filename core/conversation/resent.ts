import type { Origin } from '../base/surface.ts';
import { isWork, type Request, spelledOut } from '../request/record.ts';
import { indexes } from '../request/requests.ts';
import { Stop } from '../request/step.ts';
import type { ConversationStep } from './deps.ts';

const LOOK_BACK = 50;
/** Someone who hears nothing says it again within this. */
const PATIENCE_MS = 600_000;

/** Undefined for a message that starts its thread, and so is its own anchor. */
const repliedTo = ({ id, anchor = id, inReplyTo }: Origin) => inReplyTo ?? (id.endsWith(anchor) ? undefined : anchor);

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
      each.origin.forwarded,
      ...(each.origin.attachments ?? []).map(({ name }) => name),
    ].join();
  const hadAnswer = ({ deliveries }: Request) =>
    Object.values(deliveries).some(({ reference, triedAt }) => reference && triedAt < origin.sentAt);
  const bounds = { from: origin.sentAt - PATIENCE_MS, to: receivedAt, limit: LOOK_BACK, except: requestKey };
  for await (const { request: other } of deps.requests.latestIn(indexes.person(origin), bounds)) {
    // "Restart it" means something else under each alert.
    const subjects = [origin, other.origin].map(repliedTo);
    if (subjects.every(Boolean) && subjects[0] !== subjects[1]) continue;
    if (gist(other) === gist(request) && !hadAnswer(other) && !other.cancelledBy && other.outcome?.status !== 'refused')
      throw new Stop('refused', 'You sent this twice while I could not answer, so I ignored this copy.');
  }
}
