import { type Client, Events, PermissionFlagsBits, Routes } from 'discord.js';
import { z } from 'zod';
import { reasonOf } from '../../core/base/errors.ts';
import { idOf } from '../../core/base/ids.ts';
import type { Registry } from '../../core/skillbot.ts';
import { type Finding, failed, ok, warning } from '../finding.ts';
import { createClient, type DiscordSettings, logIn } from './bot.ts';
import { inviteLink, PERMISSIONS } from './invite.ts';

const Application = z.object({ interactions_endpoint_url: z.string().nullish() });

/** Logs in as the bot does, since only the gateway judges the intents. */
export async function examineDiscord(settings: DiscordSettings, registry: Registry): Promise<Finding[]> {
  const client = createClient(settings).on(Events.Error, () => {});
  try {
    const ready = await logIn(client, settings.token);
    const application = Application.safeParse(await client.rest.get(Routes.currentApplication()).catch(() => {})).data;
    const diverted = failed(
      'commands and clicks go to another address',
      'In the Developer Portal, clear Interactions Endpoint URL.',
    );
    return [
      ok(`signed in as ${ready.user.username}, with its intents`),
      ...(application?.interactions_endpoint_url ? [diverted] : []),
      ...serverFindings(ready),
      ...registryFindings(ready, registry),
    ];
  } catch (error) {
    const [detail = '', ...fix] = reasonOf(error).split(/(?<=\.) /);
    return [failed(detail, fix.join(' '))];
  } finally {
    await client.destroy();
  }
}

function serverFindings({ guilds, application }: Client<true>): Finding[] {
  const invite = `Open ${inviteLink(application.id)}`;
  if (guilds.cache.size === 0) return [failed('is in no server', invite)];
  return guilds.cache.map(({ id, name = id, members: { me } }) => {
    const missing = Object.entries(PERMISSIONS).filter(([, bit]) => me && !me.permissions.has(bit));
    return missing.length > 0
      ? failed(`lacks ${missing.map(([label]) => label).join(', ')} in ${name}`, invite)
      : ok(`is in ${name}`);
  });
}

function registryFindings({ guilds, channels }: Client<true>, { roles, channels: wanted }: Registry): Finding[] {
  const unknown = [
    ...roles
      .groups(roles.names, 'discord')
      .filter((group) => !guilds.cache.some(({ id, roles }) => id === idOf(group) || roles.cache.has(idOf(group)))),
    ...wanted.filter((channel) => channel.startsWith('discord:') && !channels.cache.has(idOf(channel))),
  ];
  const closed = warning(
    'only the people named in roles can use it',
    `Add discord:server:${guilds.cache.firstKey() ?? 'ID'} to roles.everyone.`,
  );
  const silent = roles
    .groups(
      roles.names.filter((name) => name !== 'everyone'),
      'discord',
    )
    .filter((group) =>
      guilds.cache.some(({ roles: own, members }) => {
        const role = group.startsWith('discord:role:') && own.cache.get(idOf(group));
        return role && !role.mentionable && !members.me?.permissions.has(PermissionFlagsBits.MentionEveryone);
      }),
    );
  return [
    ...silent.map((id) => warning(`a card cannot notify ${id}`, 'If it approves, allow anyone to @mention that role.')),
    ...unknown.map((id) => failed(`${id} is in none of its servers`, 'Correct the id in the registry.')),
    ...(roles.groups(['everyone'], 'discord').length === 0 ? [closed] : []),
  ];
}
