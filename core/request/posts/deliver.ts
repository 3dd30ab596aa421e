import { hash } from 'node:crypto';
import { bytesOf } from '../../attachments.ts';
import { reasonOf } from '../../errors.ts';
import { digest } from '../../json.ts';
import { idOf, surfaceOf } from '../../policy/roles.ts';
import { SkillError } from '../../skill/result.ts';
import { type Address, type Place, RateLimited, Undeliverable, type Upload } from '../../surface.ts';
import type { Lease } from '../lease.ts';
import type { Delivery } from '../record.ts';
import { type AddressedPost, isChannel } from './post.ts';
import { postsOf } from './posts.ts';

const MIN_PAUSE_MS = 1000;
const MAX_PAUSE_MS = 60_000;
const GIVE_UP_AFTER_MS = 86_400_000;

interface Pending {
  id: string;
  platform: string;
  address: Address;
  page: unknown;
  digest: string;
  file: AddressedPost['file'];
}

/** Brings the chat in line with the request's posts, page by page. If a platform fails, sets a time to go on there. */
export async function deliver(lease: Lease): Promise<void> {
  const { runtime } = lease;
  if (!runtime.platforms.includes(lease.request.message.surface)) return;
  const down = new Set(
    Object.entries(lease.request.outages).flatMap(([name, { retryAt }]) => (retryAt > runtime.now() ? name : [])),
  );

  for (let next = nextPending(lease, down); next; next = nextPending(lease, down)) {
    const { id, platform } = next;
    // Nothing is said before the state it tells of is stored, and no send before the attempt is.
    const earlier = lease.request.deliveries[id];
    const tried = earlier ?? { digest: next.digest, triedAt: runtime.now() };
    await lease.save((draft) => Object.assign(draft.deliveries, { [id]: tried }));
    const settle = (delivery: Delivery) => lease.note((draft) => Object.assign(draft.deliveries, { [id]: delivery }));
    try {
      settle(await transmit(lease, next, tried, earlier !== undefined));
    } catch (error) {
      const now = runtime.now();
      const since = lease.request.outages[platform]?.since ?? now;
      const hopeless = error instanceof Undeliverable || error instanceof SkillError || now - since > GIVE_UP_AFTER_MS;
      runtime.log.warn(
        { request_id: lease.request.message.id },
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
      lease.note((draft) => Object.assign(draft.outages, { [platform]: { since, retryAt: now + pause } }));
      down.add(platform);
    }
  }
  for (const name of Object.keys(lease.request.outages))
    if (!down.has(name)) lease.note((draft) => delete draft.outages[name]);
}

async function transmit(lease: Lease, pending: Pending, tried: Delivery, again: boolean): Promise<Delivery> {
  const { address, page, platform } = pending;
  const surface = lease.runtime.surface(platform);
  if (tried.reference) {
    await surface.edit(address, tried.reference, page);
    return { ...tried, digest: pending.digest };
  }
  const found = again ? await surface.find(address, page, tried.triedAt) : undefined;
  // The digest stays that of the first try, which may be the copy that stands. If the page has moved on, an edit follows.
  return { ...tried, reference: found ?? (await surface.send(address, page, await uploadOf(lease, pending))) };
}

async function uploadOf({ runtime }: Lease, { file, platform }: Pending): Promise<Upload | undefined> {
  if (!file) return undefined;
  const bytes =
    'text' in file ? Buffer.from(file.text) : await bytesOf(runtime, platform, file, AbortSignal.timeout(MAX_PAUSE_MS));
  return { name: file.name, bytes };
}

function nextPending({ runtime, request, stored }: Lease, down: Set<string>): Pending | undefined {
  const { message, deliveries } = request;
  for (const post of postsOf(runtime, request)) {
    const { to, file } = post;
    const platform = surfaceOf(to ?? message.user);
    if (down.has(platform) || !runtime.platforms.includes(platform)) continue;
    const place: Place = !to
      ? { channel: message.channel, anchor: message.anchor }
      : isChannel(to)
        ? { channel: idOf(to) }
        : { person: to };
    for (const [index, page] of runtime.surface(platform).render(post).entries()) {
      const id = `${post.id}#${index}`;
      const delivery = deliveries[id];
      // Without this page the next ones would mislead: their buttons would approve what nobody has seen.
      if (delivery?.abandoned && !delivery.reference) break;
      const current = hash('sha256', JSON.stringify(page), 'base64url');
      if (delivery?.abandoned || (delivery?.reference && delivery.digest === current)) continue;
      return {
        id,
        platform,
        page,
        digest: current,
        file,
        address: { ...place, key: digest([stored.key, id]).slice(0, 24) },
      };
    }
  }
  return undefined;
}
