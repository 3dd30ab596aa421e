import { type Client, SnowflakeUtil, type TextBasedChannel } from 'discord.js';
import { type Origin, type Said, THREAD_LIMITS } from '../../core/base/surface.ts';
import type { Missed } from '../bot.ts';
import { decodeMessage, decodeSaid } from './decode.ts';

const PAGE = 100;
const MAX_PAGES = 10;

/** Discord says at connection which channels have moved. It lists no DMs, so those of recent requests are read. */
export async function missedOnDiscord(client: Client, since: number, recent: Origin[]): Promise<Missed> {
  const start = SnowflakeUtil.generate({ timestamp: Math.floor(since) });
  const missed: Missed = { messages: [], complete: true };

  // Latest first: the start of the period was mostly heard, and its end may take back what came before.
  async function read(channel: TextBasedChannel): Promise<void> {
    let before: string | undefined;
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const page = await channel.messages.fetch({ ...(before && { before }), limit: PAGE, cache: false });
      missed.messages.push(...[...page.values()].flatMap((raw) => decodeMessage(raw) ?? []));
      before = page.lastKey();
      if (page.size < PAGE || BigInt(before ?? 0) <= start) return;
    }
    missed.complete = false;
  }

  const moved = client.channels.cache.filter(
    (channel) =>
      channel.isTextBased() &&
      !('viewable' in channel && !channel.viewable) &&
      BigInt(channel.lastMessageId ?? 0) > start,
  );
  const direct = recent.filter((message) => message.direct).map((message) => message.channel);
  for (const id of new Set([...moved.keys(), ...direct])) {
    try {
      const channel = await client.channels.fetch(id);
      if (channel?.isTextBased()) await read(channel);
    } catch {
      missed.complete = false;
    }
  }
  return missed;
}

/**
 * In a thread, its start and its latest messages. Elsewhere, the message that this one replies to. Discord gives the
 * text and files of others' messages only to an app that has Message Content switched on.
 */
export async function threadOnDiscord(
  client: Client,
  { channel: id, parent, anchor, inReplyTo }: Origin,
): Promise<Said[]> {
  const channel = parent || inReplyTo ? await client.channels.fetch(id) : undefined;
  if (!channel?.isTextBased()) return [];
  const query = { ...(anchor && { before: anchor }), limit: THREAD_LIMITS.messages, cache: false };
  const [start, latest, repliedTo] = await Promise.all([
    // A thread need not start from a message.
    channel.isThread() ? channel.fetchStarterMessage({ cache: false }).catch(() => null) : null,
    channel.isThread() ? channel.messages.fetch(query) : undefined,
    inReplyTo ? channel.messages.fetch({ message: inReplyTo, cache: false }) : null,
  ]);
  const all = [start, ...[...(latest?.values() ?? [])].reverse(), repliedTo];
  return all.flatMap((raw) => (raw && !raw.system && decodeSaid(raw)) || []);
}
