import { webApi } from '@slack/bolt';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { type Address, RateLimited, type Surface, Undeliverable } from '../../core/surface.ts';
import { idOf } from '../bot.ts';
import type { Identity } from './decode.ts';
import { encodePost, type SlackPage } from './encode.ts';

/** `usergroups.users.list` allows 20 calls a minute. */
const FACTS_TTL_MS = 10_000;
/** Our clock and Slack's may differ. */
const CLOCK_SLACK_S = 300;
const PASSING_ERRORS =
  /^(internal_error|fatal_error|service_unavailable|request_timeout|rate_?limited|invalid_auth|token_\w+)$/;

/** No option here may let Slack read a name as a mention, or fetch a link. */
const INERT = { parse: 'none', unfurl_links: false, unfurl_media: false } as const;

/** `client` must not retry: it would post twice after a dropped connection. */
export function slackSurface(client: webApi.WebClient, identity: () => Identity): Surface<SlackPage> {
  const remembered = <T extends object | string | boolean>(lookUp: (id: string) => Promise<T>) => {
    const cache = new LRUCache<string, T>({ max: 10_000, ttl: FACTS_TTL_MS, fetchMethod: lookUp });
    return (id: string) => cache.forceFetch(id);
  };
  const isFullMember = remembered(async (id) => {
    const { user } = await client.users.info({ user: id }).catch(ifRefused({ user: undefined }, /^user_not_/));
    if (!user || user.deleted || user.is_restricted || user.is_ultra_restricted) return false;
    return [user.team_id, ...(user.enterprise_user?.teams ?? [])].includes(identity().team_id);
  });
  const membersOf = remembered(async (usergroup) => {
    const { users = [] } = await client.usergroups.users
      .list({ usergroup })
      .catch(ifRefused({ users: [] }, /^no_such/));
    return users;
  });
  const isShared = remembered(async (channel) => {
    // A channel that we may not look at could be shared.
    const found = await client.conversations.info({ channel }).catch(ifRefused({ channel: { is_ext_shared: true } }));
    return found.channel?.is_ext_shared ?? false;
  });
  const directChannel = remembered(async (users) =>
    z.string().parse((await client.conversations.open({ users })).channel?.id),
  );

  async function placeOf({ origin, person }: Address): Promise<{ channel: string; thread_ts?: string }> {
    if (person) return { channel: await directChannel(idOf(person)) };
    return { channel: origin.channel, ...(origin.anchor && { thread_ts: origin.anchor }) };
  }

  async function find(address: Address, triedAt: number): Promise<string | undefined> {
    const { channel, thread_ts: ts } = await placeOf(address);
    const query = { channel, oldest: `${Math.floor(triedAt / 1000) - CLOCK_SLACK_S}`, limit: 200 };
    let cursor: string | undefined;
    do {
      const page = await (ts
        ? client.conversations.replies({ ...query, ts, cursor })
        : client.conversations.history({ ...query, cursor }));
      const ours = page.messages?.find((message) => message.blocks?.[0]?.block_id === address.key);
      if (ours) return ours.ts;
      cursor = page.response_metadata?.next_cursor;
    } while (cursor);
    return undefined;
  }

  return {
    belongs: async (user, group) =>
      group === 'slack:members' ? isFullMember(idOf(user)) : (await membersOf(idOf(group))).includes(idOf(user)),
    isShared: async (message) => message.shared ?? isShared(message.channel),
    replyHint: 'Mention me in this thread, so that I hear you.',
    render: encodePost,
    send: (address, page) =>
      classified(async () => {
        const { ts } = await client.chat.postMessage({
          ...(await placeOf(address)),
          ...marked(page, address),
          ...INERT,
        });
        return z.string().parse(ts);
      }),
    edit: (address, ts, page) =>
      classified(async () => {
        await client.chat.update({
          channel: (await placeOf(address)).channel,
          ts,
          ...marked(page, address),
          parse: 'none',
        });
      }),
    // Where we may not read the history, a second copy is better than silence.
    find: (address, _page, triedAt) => classified(() => find(address, triedAt).catch(ifRefused(undefined))),
  };
}

/** The first block's id is how `find` knows the page. */
function marked({ text, blocks }: SlackPage, { key }: Address): SlackPage {
  return { text, blocks: blocks.map((block, index) => (index === 0 ? { ...block, block_id: key } : block)) };
}

function refusalIn(error: unknown): string | undefined {
  return error instanceof webApi.WebAPIPlatformError && !PASSING_ERRORS.test(error.data.error)
    ? error.data.error
    : undefined;
}

function ifRefused<T>(fallback: T, codes = /./): (error: unknown) => T {
  return (error) => {
    if (codes.test(refusalIn(error) ?? '')) return fallback;
    throw error;
  };
}

async function classified<T>(call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    if (error instanceof webApi.WebAPIRateLimitedError) throw new RateLimited(error.retryAfter * 1000);
    const refusal = refusalIn(error);
    throw refusal ? new Undeliverable(`Slack said ${refusal}`) : error;
  }
}
