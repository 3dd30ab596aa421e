import { webApi } from '@slack/bolt';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Attachment } from '../../core/base/content.ts';
import { idOf } from '../../core/base/ids.ts';
import { type Address, RateLimited, type Surface, Undeliverable, type Upload } from '../../core/base/surface.ts';
import { fetchFile } from '../download.ts';
import type { Identity } from './decode.ts';
import { encodePost, type SlackPage } from './encode.ts';
import { threadOnSlack } from './history.ts';
import { SLACK } from './ids.ts';

/** `usergroups.users.list` allows 20 calls a minute. */
const FACTS_TTL_MS = 10_000;
/** `chat.update` allows 50 calls a minute. This leaves 20 for cards and results. */
const REFRESH_EVERY_MS = 2000;
/** Our clock and Slack's may differ. */
const CLOCK_SLACK_S = 300;
const PASSING_ERRORS =
  /^(internal_error|fatal_error|service_unavailable|request_timeout|rate_?limited|invalid_auth|token_\w+)$/;

const Id = z.string();

/** No option here may let Slack read a name as a mention, or fetch a link. */
const INERT = { parse: 'none', unfurl_links: false, unfurl_media: false } as const;

/** `client` must not retry: it would post twice after a dropped connection. */
export function slackSurface(client: webApi.WebClient, identity: () => Identity): Surface<SlackPage> {
  const remembered = <T extends object | string | boolean>(lookUp: (id: string) => Promise<T>) => {
    const cache = new LRUCache<string, T>({ max: 10_000, ttl: FACTS_TTL_MS, fetchMethod: lookUp });
    return (id: string) => cache.forceFetch(id);
  };
  const profileOf = remembered(async (id) => {
    const { user } = await client.users.info({ user: id }).catch(ifRefused({ user: undefined }, /^user_not_/));
    const isGuest = !user || user.deleted || user.is_restricted || user.is_ultra_restricted;
    const teams = [user?.team_id, ...(user?.enterprise_user?.teams ?? [])];
    return { isFullMember: !isGuest && teams.includes(identity().team_id), timeZone: user?.tz };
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
  const directChannel = remembered(async (users) => Id.parse((await client.conversations.open({ users })).channel?.id));

  async function placeOf(address: Address): Promise<{ channel: string; thread_ts?: string }> {
    if ('person' in address) return { channel: await directChannel(idOf(address.person)) };
    return { channel: address.channel, ...(address.anchor && { thread_ts: address.anchor }) };
  }

  /** The token goes to Slack alone: a file that lives in another service has that service's address. */
  async function download({ source }: Attachment, signal: AbortSignal) {
    const [, id = '', known] = /^(\S*) ?(.+)?$/.exec(source) ?? [];
    // A file from another organisation comes without its address.
    const url = new URL(known ?? (await client.files.info({ file: id })).file?.url_private_download ?? 'about:blank');
    const api = new URL(client.slackApiUrl);
    const isSlack =
      url.origin === api.origin || (url.protocol === 'https:' && url.hostname.endsWith(`.${api.hostname}`));
    if (!isSlack) throw new Error('it is not stored in Slack');
    return fetchFile(url.href, { authorization: `Bearer ${client.token}` }, signal);
  }

  async function send(address: Address, page: SlackPage, upload: Upload | undefined): Promise<string> {
    const { channel, thread_ts } = await placeOf(address);
    const { text, blocks } = marked(page, address);
    if (!upload) {
      return Id.parse((await client.chat.postMessage({ channel, thread_ts, text, blocks, ...INERT })).ts);
    }
    const place = thread_ts ? { channel_id: channel, thread_ts } : { channel_id: channel };
    await client.filesUploadV2({ ...place, blocks, file: upload.bytes, filename: upload.name });
    // Slack does not say which message holds the file, and it is never edited.
    return address.key;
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
    ids: SLACK,
    belongs: async (user, group) =>
      group === 'slack:members'
        ? (await profileOf(idOf(user))).isFullMember
        : (await membersOf(idOf(group))).includes(idOf(user)),
    membersOf: async (group) => (await membersOf(idOf(group))).map((id) => `slack:${id}`),
    timeZoneOf: async (user) => (await profileOf(idOf(user))).timeZone,
    isShared: async (message) => message.shared ?? isShared(message.channel),
    async acknowledge({ id, channel, unseen }) {
      if (!unseen) await client.reactions.add({ channel, timestamp: id.split(':')[3] ?? '', name: 'eyes' });
    },
    download,
    readThread: (origin) => threadOnSlack(client, identity(), origin),
    replyHint: 'Replies count in this thread.',
    refreshEveryMs: REFRESH_EVERY_MS,
    render: encodePost,
    send: (address, page, upload) => classified(() => send(address, page, upload)),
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
