import type { ChatInputCommandInteraction, Message as DiscordMessage } from 'discord.js';
import type { Message } from '../../core/surface.ts';

/** A direct message, a mention of the bot or of its own role, or a reply to it. */
export function decodeMessage(message: DiscordMessage): Message | undefined {
  const { id, author, channelId, client, guild, mentions } = message;
  if (author.bot || message.system || message.webhookId) return undefined;
  const me = client.user.id;
  // Discord's picker offers the bot's managed role under the bot's name.
  const role = guild?.roles.botRoleFor(me)?.id;
  const mention = new RegExp(`<@(!?${me}${role ? `|&${role}` : ''})>[:,]?[^\\S\\n]?`);
  const direct = !message.guildId;
  if (!direct && !mention.test(message.content) && mentions.repliedUser?.id !== me) return undefined;
  return {
    id: `discord:${channelId}:${id}`,
    surface: 'discord',
    user: `discord:${author.id}`,
    channel: channelId,
    thread: message.channel.isThread() ? channelId : author.id,
    anchor: id,
    direct,
    text: message.content.replace(mention, '').trim(),
    sentAt: message.createdTimestamp,
  };
}

export function decodeCommand(interaction: ChatInputCommandInteraction): Message {
  const { id, channelId, user } = interaction;
  return {
    id: `discord:${channelId}:${id}`,
    surface: 'discord',
    user: `discord:${user.id}`,
    channel: channelId,
    thread: interaction.channel?.isThread() ? channelId : user.id,
    direct: !interaction.guildId,
    unseen: true,
    text: String(interaction.options.data[0]?.value ?? '').trim(),
    sentAt: interaction.createdTimestamp,
  };
}
