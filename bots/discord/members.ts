import { type Client, DiscordAPIError, RESTJSONErrorCodes, Routes } from 'discord.js';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { idOf } from '../../core/base/ids.ts';

const ROLES_TTL_MS = 10_000;
const SERVERS_TTL_MS = 600_000;
const STRANGERS: unknown[] = [
  RESTJSONErrorCodes.UnknownMember,
  RESTJSONErrorCodes.UnknownGuild,
  RESTJSONErrorCodes.MissingAccess,
];
const Listed = z.array(z.object({ id: z.string() }));
const Member = z.object({ roles: z.array(z.string()) });

/** Who is in which server and role. discord.js's own cache never hears of a lost role without a privileged intent. */
export class Members {
  readonly #client: Client;
  /** By `server/user`. False for someone who is not in the server. */
  readonly #roles: LRUCache<string, string[] | false>;
  readonly #servers = new LRUCache<string, string | false>({
    max: 1000,
    ttl: SERVERS_TTL_MS,
    fetchMethod: (role) => this.#findServer(role),
  });

  constructor(client: Client) {
    this.#client = client;
    this.#roles = new LRUCache({
      max: 10_000,
      ttl: ROLES_TTL_MS,
      ignoreFetchAbort: true,
      fetchMethod: (key) => this.#fetch(key),
    });
  }

  /** Messages and clicks come with their sender's roles, which saves a look-up. */
  observe(payload: unknown): void {
    const seen = Sighting.safeParse(payload).data;
    const user = seen?.author ?? seen?.member.user;
    if (seen && user) this.#roles.set(`${seen.guild_id}/${user.id}`, seen.member.roles);
  }

  async belongs(user: string, group: string): Promise<boolean> {
    const server = await this.#serverOf(group);
    const roles = server && (await this.#roles.fetch(`${server}/${idOf(user)}`));
    // The @everyone role has the server's id, and is not listed on members.
    return roles ? [server, ...roles].includes(idOf(group)) : false;
  }

  /** Discord lists members only if the Server Members intent is switched on in the portal. It need not be requested. */
  async of(group: string): Promise<string[]> {
    const server = await this.#serverOf(group);
    if (!server) return [];
    const query = new URLSearchParams({ limit: '1000' });
    const listed = await this.#client.rest
      .get(Routes.guildMembers(server), { query })
      .catch((error) => (error instanceof DiscordAPIError ? [] : Promise.reject(error)));
    const members = z
      .array(Member.extend({ user: z.object({ id: z.string(), bot: z.boolean().optional() }) }))
      .parse(listed);
    return members
      .filter(({ roles, user }) => !user.bot && roles.includes(idOf(group)))
      .map(({ user }) => `discord:${user.id}`);
  }

  async #serverOf(group: string): Promise<string | undefined> {
    const id = idOf(group);
    if (!group.startsWith('discord:role:')) return id;
    if (this.#client.isReady()) return this.#client.guilds.cache.find((guild) => guild.roles.cache.has(id))?.id;
    return (await this.#servers.fetch(id)) || undefined;
  }

  /** A worker has no gateway to tell it whose role this is. */
  async #findServer(role: string): Promise<string | false> {
    const { rest } = this.#client;
    for (let after: string | undefined = '0'; after; ) {
      const servers = Listed.parse(await rest.get(Routes.userGuilds(), { query: new URLSearchParams({ after }) }));
      for (const { id } of servers) {
        if (Listed.parse(await rest.get(Routes.guildRoles(id))).some((each) => each.id === role)) return id;
      }
      after = servers.at(-1)?.id;
    }
    return false;
  }

  async #fetch(key: string): Promise<string[] | false> {
    const [server = '', user = ''] = key.split('/');
    try {
      return Member.parse(await this.#client.rest.get(Routes.guildMember(server, user))).roles;
    } catch (error) {
      if (error instanceof DiscordAPIError && STRANGERS.includes(error.code)) return false;
      throw error;
    }
  }
}

const User = z.object({ id: z.string() }).optional();
const Sighting = z.object({ guild_id: z.string(), author: User, member: Member.extend({ user: User }) });
