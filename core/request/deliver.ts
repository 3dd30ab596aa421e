import { reasonOf } from '../errors.ts';
import { digest } from '../json.ts';
import { type Address, RateLimited, type Surface, Undeliverable } from '../surface.ts';
import type { Lease } from './lease.ts';
import { postsOf } from './posts.ts';
import type { Delivery } from './record.ts';

const MIN_PAUSE_MS = 1000;
const MAX_PAUSE_MS = 60_000;
const GIVE_UP_AFTER_MS = 86_400_000;

interface Pending {
  id: string;
  address: Address;
  page: unknown;
}

/** Brings the chat in line with the request's posts, page by page. If the platform fails, sets a time to go on. */
export async function deliver(lease: Lease): Promise<void> {
  const { runtime } = lease;
  const { message, outage } = lease.request;
  if (outage && outage.retryAt > runtime.now()) return;
  const surface = runtime.surface(message.surface);

  for (let next = nextPending(lease, surface); next; next = nextPending(lease, surface)) {
    const { id } = next;
    // Nothing is said before the state it tells of is stored, and no send before the attempt is.
    const earlier = lease.request.deliveries[id];
    const tried = earlier ?? { digest: digest(next.page), triedAt: runtime.now() };
    await lease.save((draft) => Object.assign(draft.deliveries, { [id]: tried }));
    const settle = (delivery: Delivery) => lease.note((draft) => Object.assign(draft.deliveries, { [id]: delivery }));
    try {
      settle(await transmit(surface, next, tried, earlier !== undefined));
    } catch (error) {
      const now = runtime.now();
      const since = outage?.since ?? now;
      const hopeless = error instanceof Undeliverable || now - since > GIVE_UP_AFTER_MS;
      runtime.log.warn(
        { request_id: message.id },
        `A post ${hopeless ? 'was given up' : 'will be retried'}: ${reasonOf(error)}`,
      );
      if (hopeless) {
        settle({ ...tried, abandoned: true });
        continue;
      }
      // A rate limit is a clear no, so there will be nothing to look for.
      if (error instanceof RateLimited && !earlier) lease.note((draft) => delete draft.deliveries[id]);
      const pause =
        error instanceof RateLimited ? error.waitMs : Math.min(Math.max(now - since, MIN_PAUSE_MS), MAX_PAUSE_MS);
      lease.note((draft) => Object.assign(draft, { outage: { since, retryAt: now + pause } }));
      return;
    }
  }
  if (outage) lease.note((draft) => Object.assign(draft, { outage: undefined }));
}

async function transmit(
  surface: Surface,
  { address, page }: Pending,
  tried: Delivery,
  again: boolean,
): Promise<Delivery> {
  if (tried.reference) {
    await surface.edit(address, tried.reference, page);
    return { ...tried, digest: digest(page) };
  }
  const found = again ? await surface.find(address, page, tried.triedAt) : undefined;
  // The digest stays that of the first try, which may be the copy that stands. If the page has moved on, an edit follows.
  return { ...tried, reference: found ?? (await surface.send(address, page)) };
}

function nextPending({ runtime, request, stored }: Lease, surface: Surface): Pending | undefined {
  for (const post of postsOf(runtime, request)) {
    for (const [index, page] of surface.render(post).entries()) {
      const id = `${post.id}#${index}`;
      const delivery = request.deliveries[id];
      // Without this page the next ones would mislead: their buttons would approve what nobody has seen.
      if (delivery?.abandoned && !delivery.reference) break;
      if (delivery?.abandoned || (delivery?.reference && delivery.digest === digest(page))) continue;
      const key = digest([stored.key, id]).slice(0, 24);
      return { id, page, address: { origin: request.message, person: post.person, key } };
    }
  }
  return undefined;
}
