import {
  type Client,
  DiscordAPIError,
  GatewayIntentBits,
  MessageFlags,
  messageLink,
  Routes,
  SnowflakeUtil,
} from 'discord.js';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { idOf } from '../../core/base/ids.ts';
import { type Address, type Place, type Surface, Undeliverable } from '../../core/base/surface.ts';
import { fetchFile } from '../download.ts';
import { findChannel } from './channels.ts';
import { type DiscordPage, encodePost } from './encode.ts';
import { threadOnDiscord } from './history.ts';
import { DISCORD } from './ids.ts';
import type { Members } from './members.ts';

/** Discord honours a nonce for "a few minutes". Within this time, sending again is itself the look-up. */
const NONCE_HOLDS_MS = 60_000;
const CLOCK_SLACK_MS = 5000;
/** A channel takes about five writes in five seconds. */
const REFRESH_EVERY_MS = 1500;

const Created = z.object({ id: z.string() });
const User = z.object({ username: z.string(), global_name: z.string().nullish() });
const InServer = z.object({ guild_id: z.string().optional() });
const History = z.array(
  Created.extend({
    content: z.string(),
    author: Created,
    message_reference: z.object({ message_id: z.string().optional() }).optional(),
  }),
);

/** Edits parse mentions afresh, so every write carries this. */
const INERT = { allowed_mentions: { parse: [] }, flags: MessageFlags.SuppressEmbeds };

export function discordSurface(
  client: Client,
  members: Members,
  ownId: () => string,
  now: () => number,
): Surface<DiscordPage> {
  const { rest } = client;
  const readsAll = client.options.intents.has(GatewayIntentBits.MessageContent);
  const directChannels = new LRUCache<string, string>({
    max: 10_000,
    fetchMethod: async (recipient_id) =>
      Created.parse(await rest.post(Routes.userChannels(), { body: { recipient_id } })).id,
  });
  const channelOf = async (place: Place) =>
    'person' in place ? directChannels.forceFetch(idOf(place.person)) : place.channel;
  const anchorOf = (address: Address) => ('person' in address ? undefined : address.anchor);

  return {
    ids: DISCORD,
    belongs: (user, group) => members.belongs(user, group),
    membersOf: (group) => members.of(group),
    timeZoneOf: async () => undefined,
    async nameOf(user) {
      const { global_name, username } = User.parse(await rest.get(Routes.user(idOf(user))));
      return global_name ?? username;
    },
    isShared: async () => false,
    findChannel: (origin, name) => findChannel(client, [idOf(origin.user), ownId()], origin.channel, name),
    async linkTo(place, id) {
      const channel = await channelOf(place);
      const { guild_id = '@me' } = 'person' in place ? {} : InServer.parse(await rest.get(Routes.channel(channel)));
      return messageLink(channel, id, guild_id);
    },
    acknowledge: async ({ channel }) => void (await rest.post(Routes.channelTyping(channel))),
    download: ({ source }, signal) => fetchFile(new URL(source), {}, signal),
    readThread: (origin) => threadOnDiscord(client, origin),
    refreshEveryMs: REFRESH_EVERY_MS,
    ...(!readsAll && { replyHint: 'Mention me, or reply to this message with the ping on, so that I hear you.' }),
    render: encodePost,
    send: (address, page, upload) =>
      classified(async () => {
        const anchor = anchorOf(address);
        const reply = anchor && { message_reference: { message_id: anchor, fail_if_not_exists: false } };
        const body = { ...INERT, ...page, ...reply, nonce: address.key, enforce_nonce: true };
        const files = upload ? [{ name: upload.name, data: upload.bytes }] : [];
        return Created.parse(await rest.post(Routes.channelMessages(await channelOf(address)), { body, files })).id;
      }),
    edit: (address, id, page) =>
      classified(async () => {
        await rest.patch(Routes.channelMessage(await channelOf(address), id), { body: { ...INERT, ...page } });
      }),
    async find(address, page, triedAt) {
      // Without an anchor, another request's page could read the same.
      if (now() - triedAt < NONCE_HOLDS_MS || !anchorOf(address)) return undefined;
      const after = SnowflakeUtil.generate({ timestamp: Math.floor(triedAt - CLOCK_SLACK_MS) });
      const query = new URLSearchParams({ after: `${after}`, limit: '100' });
      const read = async () =>
        History.parse(await rest.get(Routes.channelMessages(await channelOf(address)), { query }));
      // Where we may not read the history, a second copy is better than silence.
      const history = await read().catch((error) => (isRefusal(error) ? [] : Promise.reject(error)));
      return history.find(
        ({ author, content, message_reference }) =>
          author.id === ownId() && content === page.content && message_reference?.message_id === anchorOf(address),
      )?.id;
    },
  };
}

/** discord.js waits out rate limits and retries server errors by itself. What is left is a lasting no, or a bad token. */
const isRefusal = (error: unknown): error is DiscordAPIError =>
  error instanceof DiscordAPIError && error.status !== 401;

async function classified<T>(call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    throw isRefusal(error) ? new Undeliverable(`Discord said ${error.message}`) : error;
  }
}
