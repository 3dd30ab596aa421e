import type { Origin } from '../../base/surface.ts';
import { keyOf } from '../../engine/records.ts';
import { isWork, type Request } from '../../request/record.ts';
import { indexes, type StoredRequest } from '../../request/requests.ts';
import type { ConversationDeps } from '../deps.ts';

/** How far back "that" can point. */
const LOOK_BACK = 30;

/** A request, stored or not. One that is not yet stored comes after all others. */
export type Arrival = Pick<Request, 'origin' | 'input'> & Partial<Pick<Request, 'receivedAt'>>;

/** The platform's clock and ours may differ by this. */
const CLOCK_SLACK_MS = 1000;

/** Whether a message that was held up was written before this moment, and so cannot be about what happened then. */
export const predates = ({ late, redelivered, sentAt }: Origin, at = 0) =>
  Boolean(late ?? redelivered) && sentAt < at - CLOCK_SLACK_MS;

/** The requests that came before this one in its thread, or among its sender's unfinished ones, latest first. */
export async function* before(
  deps: Pick<ConversationDeps, 'requests'>,
  { origin, receivedAt = Number.MAX_SAFE_INTEGER }: Omit<Arrival, 'input'>,
  among: 'thread' | 'open' = 'thread',
  limit = LOOK_BACK,
): AsyncGenerator<StoredRequest> {
  const bounds = { to: receivedAt, limit, except: keyOf(origin.id) };
  for await (const stored of deps.requests.latestIn(indexes[among](origin), bounds))
    if (!predates(origin, stored.request.origin.sentAt)) yield stored;
}

export async function first(
  all: AsyncIterable<StoredRequest>,
  wanted: (request: Request) => boolean | Promise<boolean>,
): Promise<StoredRequest | undefined> {
  for await (const stored of all) if (await wanted(stored.request)) return stored;
  return undefined;
}

/** Whether the message was sent where the request's posts stand. A post that replies to nothing starts a thread. */
export function isAtPostsOf(request: Request, origin: Origin): boolean {
  if (request.origin.channel !== origin.channel) return request.private && Boolean(origin.direct);
  const references = Object.values(request.deliveries).map((delivery) => delivery.reference);
  return [request.origin.thread, ...references].includes(origin.thread);
}

/** The sender's latest request here that is unfinished. */
export function pendingHere(deps: ConversationDeps, arrival: Arrival, wanted = (_: Request) => true) {
  return first(before(deps, arrival, 'open'), (other) => isAtPostsOf(other, arrival.origin) && wanted(other));
}

/** The request that a follow-up is about: its button's, else the latest here that was routed and passes the test. */
export async function subjectOf(deps: ConversationDeps, arrival: Arrival, wanted: (request: Request) => boolean) {
  const { origin, input } = arrival;
  if (input.kind === 'button')
    return deps.requests.read(input.about).then((found) => (found?.request.redacted ? undefined : found));
  // After "why did you do that?", "that" is still the request that was asked about.
  const looksBack = ({ skill }: Request) => deps.config.catalog.skills.get(skill ?? '')?.manifest.access?.history;
  const fits = (other: Request) => !other.redacted && isWork(other) && !looksBack(other) && wanted(other);
  const inDm = (other: Request) => other.origin.channel !== origin.channel && fits(other);
  const [elsewhere, here] = [await pendingHere(deps, arrival, inDm), await first(before(deps, arrival), fits)];
  return (elsewhere?.request.receivedAt ?? 0) > (here?.request.receivedAt ?? 0) ? elsewhere : here;
}
