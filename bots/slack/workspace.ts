import type { webApi } from '@slack/bolt';
import { LRUCache } from 'lru-cache';
import { idOf } from '../../core/base/ids.ts';
import type { Surface } from '../../core/base/surface.ts';
import type { Identity } from './decode.ts';
import { ifRefused } from './refusals.ts';

/** `usergroups.users.list` allows 20 calls a minute. */
const FACTS_TTL_MS = 10_000;

export function remembered<T extends object | string | boolean>(lookUp: (id: string) => Promise<T>) {
  const cache = new LRUCache<string, T>({ max: 10_000, ttl: FACTS_TTL_MS, fetchMethod: lookUp });
  return (id: string) => cache.forceFetch(id);
}

type Facts = Required<Pick<Surface, 'belongs' | 'membersOf' | 'timeZoneOf' | 'nameOf' | 'isShared' | 'findChannel'>>;

/** What Slack says of people and channels. */
export function workspaceFacts(client: webApi.WebClient, identity: () => Identity): Facts {
  const profileOf = remembered(async (id) => {
    const { user } = await client.users.info({ user: id }).catch(ifRefused({ user: undefined }, /^user_not_/));
    const isGuest = !user || user.deleted || user.is_restricted || user.is_ultra_restricted;
    const teams = [user?.team_id, ...(user?.enterprise_user?.teams ?? [])];
    const name = user?.profile?.display_name || user?.real_name || user?.name;
    return {
      isFullMember: !isGuest && teams.includes(identity().team_id),
      isAdmin: user?.is_admin,
      timeZone: user?.tz,
      name,
    };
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
  const channelsOf = remembered(async (user) => {
    const channels: NonNullable<webApi.UsersConversationsResponse['channels']> = [];
    const query = { user, types: 'public_channel,private_channel', exclude_archived: true, limit: 999 };
    let cursor: string | undefined;
    do {
      const page = await client.users.conversations({ ...query, cursor });
      channels.push(...(page.channels ?? []));
      cursor = page.response_metadata?.next_cursor;
    } while (cursor);
    return channels;
  });

  return {
    belongs: async (user, group) =>
      group === 'slack:members'
        ? (await profileOf(idOf(user))).isFullMember
        : (await membersOf(idOf(group))).includes(idOf(user)),
    membersOf: async (group) => (await membersOf(idOf(group))).map((id) => `slack:${id}`),
    timeZoneOf: async (user) => (await profileOf(idOf(user))).timeZone,
    nameOf: async (user) => (await profileOf(idOf(user))).name,
    isShared: async (message) => message.shared ?? isShared(message.channel),
    async findChannel({ user }, wanted) {
      const [theirs, ours] = await Promise.all([channelsOf(idOf(user)), channelsOf(identity().user_id)]);
      const found = theirs.find(({ id, name }) => id === wanted || name === wanted.toLowerCase());
      if (!found?.id || !ours.some(({ id }) => id === found.id)) return undefined;
      // A channel for announcements. The bot must not be a way round that.
      const { type = [], user: listed = [] } = found.properties?.posting_restricted_to ?? {};
      const isOpen = type.length + listed.length === 0 || type.some((kind) => ['ra', 'regular', 'ee'].includes(kind));
      const mayPost = isOpen || listed.includes(idOf(user)) || (await profileOf(idOf(user))).isAdmin;
      return mayPost ? { id: found.id, name: found.name ?? found.id } : undefined;
    },
  };
}
