import type { Runtime } from '../../runtime.ts';
import type { Message } from '../../surface.ts';
import type { Request } from '../record.ts';
import { indexes, keyOf, latestIn, read, type Snapshot } from '../storage.ts';

/** How far back "that" can point. */
const LOOK_BACK = 30;

/** A message, and when it came in. */
export type Arrival = Pick<Request, 'message' | 'receivedAt'>;

/** The requests that came before this one in its thread, or among its sender's unfinished ones, latest first. */
export function before(
  runtime: Runtime,
  { message, receivedAt }: Arrival,
  among: 'thread' | 'open' = 'thread',
  limit = LOOK_BACK,
): AsyncGenerator<Snapshot> {
  return latestIn(runtime, indexes[among](message), { to: receivedAt, limit, except: keyOf(message.id) });
}

export async function first(
  snapshots: AsyncIterable<Snapshot>,
  wanted: (request: Request) => boolean | Promise<boolean>,
): Promise<Snapshot | undefined> {
  for await (const snapshot of snapshots) if (await wanted(snapshot.request)) return snapshot;
  return undefined;
}

/** Whether the message was sent where the request's posts stand. A post that replies to nothing starts a thread. */
export function isAtPostsOf(request: Request, message: Message): boolean {
  if (request.message.channel !== message.channel) return request.private && Boolean(message.direct);
  const references = Object.values(request.deliveries).map((delivery) => delivery.reference);
  return [request.message.thread, ...references].includes(message.thread);
}

/** The sender's latest request here that is unfinished. */
export function pendingHere(runtime: Runtime, arrival: Arrival, wanted = (_: Request) => true) {
  return first(before(runtime, arrival, 'open'), (other) => isAtPostsOf(other, arrival.message) && wanted(other));
}

/** The request that a follow-up is about: its button's, else the latest here that was routed and passes the test. */
export async function subjectOf(runtime: Runtime, arrival: Arrival, wanted: (request: Request) => boolean) {
  const { message } = arrival;
  if (message.about) return read(runtime, message.about).then((found) => (found?.request.redacted ? undefined : found));
  // After "why did you do that?", "that" is still the request that was asked about.
  const looksBack = ({ skill }: Request) => runtime.catalog.skills.get(skill ?? '')?.manifest.access?.history;
  const fits = (other: Request) =>
    !other.redacted && ('route' in other.steps || 'plan' in other.steps) && !looksBack(other) && wanted(other);
  const inDm = (other: Request) => other.message.channel !== message.channel && fits(other);
  const [elsewhere, here] = [await pendingHere(runtime, arrival, inDm), await first(before(runtime, arrival), fits)];
  return (elsewhere?.request.receivedAt ?? 0) > (here?.request.receivedAt ?? 0) ? elsewhere : here;
}
