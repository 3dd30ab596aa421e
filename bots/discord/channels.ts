import { ChannelType, type Client, DiscordAPIError, PermissionFlagsBits, Routes } from 'discord.js';
import { z } from 'zod';
import type { Channel } from '../../core/base/surface.ts';

const TO_POST = [PermissionFlagsBits.ViewChannel, PermissionFlagsBits.SendMessages];
const TEXT_CHANNELS = [ChannelType.GuildText, ChannelType.GuildAnnouncement];

const InServer = z.object({ guild_id: z.string() });

/**
 * The channel with this id, or with this name in the server of the channel `from`, if all of these users may post in
 * it. All is fetched anew, since a worker has no gateway to keep it current.
 */
export async function findChannel(
  client: Client,
  users: string[],
  from: string,
  wanted: string,
): Promise<Channel | undefined> {
  try {
    const known = InServer.safeParse(await client.rest.get(Routes.channel(/^\d+$/.test(wanted) ? wanted : from))).data;
    if (!known) return undefined;
    const guild = await client.guilds.fetch({ guild: known.guild_id, force: true, withCounts: false });
    const channels = (await guild.channels.fetch()).filter(
      (each) => each && TEXT_CHANNELS.includes(each.type) && (each.id === wanted || each.name === wanted.toLowerCase()),
    );
    const channel = channels.size === 1 ? channels.first() : undefined;
    const members = await Promise.all(users.map((user) => guild.members.fetch({ user, force: true })));
    const isOpen = members.every(
      (member) => channel?.permissionsFor(member).has(TO_POST) && !member.isCommunicationDisabled(),
    );
    return channel && isOpen ? { id: channel.id, name: channel.name } : undefined;
  } catch (error) {
    if (error instanceof DiscordAPIError) return undefined;
    throw error;
  }
}
