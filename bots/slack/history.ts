import type { webApi } from '@slack/bolt';
import { type Origin, type Said, THREAD_LIMITS } from '../../core/base/surface.ts';
import type { Missed } from '../bot.ts';
import { decodeEvent, decodeSaid, type Identity } from './decode.ts';
import { ifRefused } from './refusals.ts';

const PAGE = 200;
const TYPES = 'public_channel,private_channel,im';

/**
 * Reads the latest page of each conversation that the bot is in. Slack lists replies only under their thread, so the
 * threads that have moved are read too, and older ones if the bot has been asked there.
 */
export async function missedOnSlack(
  client: webApi.WebClient,
  me: Identity,
  since: number,
  recent: Origin[],
): Promise<Missed> {
  const oldest = since / 1000;
  const missed: Missed = { messages: [], complete: true };

  async function read(channel: string, direct: boolean): Promise<void> {
    const { messages: top = [], has_more } = await client.conversations.history({ channel, limit: PAGE });
    if (has_more && Number(top.at(-1)?.ts) > oldest) missed.complete = false;
    const moved = top.filter(({ latest_reply }) => Number(latest_reply) > oldest).map(({ ts }) => ts);
    const older = recent.filter(
      (each) => has_more && each.channel === channel && Number(each.anchor) < Number(top.at(-1)?.ts),
    );
    const events: object[] = [...top];
    for (const ts of new Set([...moved, ...older.map(({ anchor }) => anchor)])) {
      const thread = await client.conversations.replies({ channel, ts: ts ?? '', oldest: `${oldest}`, limit: PAGE });
      if (thread.has_more) missed.complete = false;
      events.push(...(thread.messages ?? []));
    }
    for (const event of events) {
      const heard = decodeEvent({ event: { ...event, channel, channel_type: direct ? 'im' : 'channel' } }, me);
      if (heard) missed.messages.push(heard);
    }
  }

  let cursor: string | undefined;
  do {
    const list = (types: string) => client.users.conversations({ types, exclude_archived: true, limit: PAGE, cursor });
    // An app that lacks the scopes for group DMs is caught up on the rest.
    const page = (await list(`${TYPES},mpim`).catch(ifRefused(undefined, /^missing_scope$/))) ?? (await list(TYPES));
    for (const { id = '', is_im = false } of page.channels ?? []) {
      await read(id, is_im).catch(() => Object.assign(missed, { complete: false }));
    }
    cursor = page.response_metadata?.next_cursor;
  } while (cursor);
  return missed;
}

/** Slack lists a thread from its start. Past this many pages its end is out of reach, and the start alone would mislead. */
const MAX_THREAD_PAGES = 3;

/** The first message of the thread, and the latest before this one. */
export async function threadOnSlack(client: webApi.WebClient, me: Identity, origin: Origin): Promise<Said[]> {
  const { id, channel, anchor, sentAt } = origin;
  if (!anchor || id.endsWith(`:${anchor}`)) return [];
  const said: Said[] = [];
  for (let pages = 0, cursor: string | undefined; pages < MAX_THREAD_PAGES; pages++) {
    const page = await client.conversations.replies({
      channel,
      ts: anchor,
      latest: `${sentAt / 1000}`,
      limit: PAGE,
      cursor,
    });
    said.push(...(page.messages ?? []).flatMap((raw) => decodeSaid(raw, me) ?? []).filter(({ at }) => at < sentAt));
    cursor = page.response_metadata?.next_cursor;
    if (!cursor) return said.filter((_, at) => at === 0 || at > said.length - THREAD_LIMITS.messages);
  }
  return [];
}
