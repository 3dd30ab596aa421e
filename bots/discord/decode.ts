import type {
  AutocompleteInteraction,
  ChatInputCommandInteraction,
  CommandInteraction,
  Attachment as DiscordAttachment,
  Message as DiscordMessage,
  MessageContextMenuCommandInteraction,
  ModalSubmitInteraction,
} from 'discord.js';
import { GatewayIntentBits, MessageType } from 'discord.js';
import type { Attachment } from '../../core/base/content.ts';
import type { JsonObject } from '../../core/base/json.ts';
import { type Origin, type Said, THREAD_LIMITS } from '../../core/base/surface.ts';
import type { SlashCommand } from '../intake.ts';
import { COMMAND, type Heard } from '../intake.ts';
import { optionFields } from './commands.ts';

const decodeFile = ({ name, size, url }: DiscordAttachment): Attachment => ({ name, size, source: url });

const filesIn = (raw: DiscordMessage) =>
  [raw, ...raw.messageSnapshots.values()].flatMap(({ attachments }) => attachments.map(decodeFile));

/** A monitor often has its whole alert in embeds. */
function wordsIn({ content, embeds }: Pick<DiscordMessage, 'content' | 'embeds'>, withEmbeds: boolean): string {
  const embedded = embeds.flatMap(({ title, description, fields }) => [
    title,
    description,
    ...fields.map(({ name, value }) => `${name}: ${value}`),
  ]);
  return decodeText([content, ...(withEmbeds ? embedded : [])].filter(Boolean).join('\n'));
}

const forwardedIn = (raw: DiscordMessage) => raw.messageSnapshots.map((snapshot) => wordsIn(snapshot, true)).join('\n');

/** An earlier message, unless it is this bot's own. */
export function decodeSaid(raw: DiscordMessage): Said | undefined {
  const { author, client, createdTimestamp: at } = raw;
  if (author.id === client.user.id) return undefined;
  const text = `${wordsIn(raw, author.bot)}\n${forwardedIn(raw)}`.trim();
  const heard = decodeMessage(raw);
  return { text, at, attachments: filesIn(raw), isForBot: Boolean(heard?.addressed && heard.message.text) };
}

/** A direct message, a mention of the bot or of its own role, or a reply to it. With Message Content, any that may be for it. */
export function decodeMessage(raw: DiscordMessage): Heard | undefined {
  const { id, author, channel, channelId, client, guild, mentions } = raw;
  if (author.bot || raw.system || raw.webhookId) return undefined;
  const me = client.user.id;
  // Discord's picker offers the bot's managed role under the bot's name.
  const role = guild?.roles.botRoleFor(me)?.id;
  const mention = new RegExp(`<@(!?${me}${role ? `|&${role}` : ''})>[:,]?[^\\S\\n]?`);
  const direct = channel.isDMBased();
  // With only the role mentioned, Discord may hide the text. The empty message then gets the help.
  const named = mention.test(raw.content) || (role !== undefined && mentions.roles.has(role));
  const [attachments, forwarded] = [filesIn(raw), forwardedIn(raw)];
  // Discord hides all that a reply with its ping off holds.
  const isReply = mentions.repliedUser?.id === me && Boolean(raw.content || attachments.length > 0);
  const addressed = direct || named || isReply;
  const isForOthers = Boolean(mentions.repliedUser) || /^\s*(<@|@everyone|@here)/.test(raw.content);
  const readsAll = client.options.intents.has(GatewayIntentBits.MessageContent);
  if (!addressed && (!readsAll || !raw.content || isForOthers)) return undefined;
  const message = {
    id: `discord:${channelId}:${id}`,
    surface: 'discord',
    user: `discord:${author.id}`,
    channel: channelId,
    parent: (channel.isThread() && channel.parentId) || undefined,
    thread: channel.isThread() ? channelId : author.id,
    anchor: id,
    direct,
    text: decodeText(raw.content.replace(mention, '')),
    ...(attachments.length > 0 && { attachments }),
    ...(forwarded && { forwarded: forwarded.slice(0, THREAD_LIMITS.characters) }),
    ...(raw.type === MessageType.Reply && { inReplyTo: raw.reference?.messageId }),
    sentAt: raw.createdTimestamp,
  };
  return { message, addressed };
}

export function originOf(interaction: CommandInteraction | AutocompleteInteraction): Origin {
  const { id, channel, channelId, user } = interaction;
  return {
    id: `discord:${channelId}:${id}`,
    surface: 'discord',
    user: `discord:${user.id}`,
    channel: channelId,
    parent: (channel?.isThread() && channel.parentId) || undefined,
    thread: channel?.isThread() ? channelId : user.id,
    direct: !interaction.guildId,
    unseen: true,
    sentAt: interaction.createdTimestamp,
  };
}

/** A message command gets its message's text with no privileged intent. The answer replies to that message. */
export function decodeShortcut(interaction: MessageContextMenuCommandInteraction): Origin {
  const { targetMessage: raw } = interaction;
  const forwarded = `${wordsIn(raw, raw.author.bot)}\n${forwardedIn(raw)}`.trim().slice(0, THREAD_LIMITS.characters);
  const attachments = filesIn(raw);
  return {
    ...originOf(interaction),
    anchor: raw.id,
    ...(attachments.length > 0 && { attachments }),
    ...(forwarded && { forwarded }),
  };
}

/** A skill's own command has its arguments as options. */
export function decodeCommand(interaction: ChatInputCommandInteraction, schema: JsonObject): SlashCommand {
  const { commandName: name, options } = interaction;
  const attachments = options.data.flatMap(({ attachment }) => (attachment ? decodeFile(attachment) : []));
  const origin = { ...originOf(interaction), ...(attachments.length > 0 && { attachments }) };
  if (name === COMMAND) return { origin, name, text: decodeText(options.getString('text') ?? '') };
  const fields = optionFields(schema);
  const args = options.data.map((option) => [
    fields.get(option.name)?.[0] ?? option.name,
    option.attachment?.name ?? option.value,
  ]);
  return { origin, name, text: '', args: Object.fromEntries(args) };
}

export function decodeValues({ fields }: ModalSubmitInteraction): Record<string, string> {
  const entries = fields.fields.map((field, name) => [
    name,
    'value' in field ? field.value : 'values' in field && field.values[0],
  ]);
  return Object.fromEntries(entries.map(([name, value]) => [name, value || '']));
}

/** Takes Discord's wrappers off links, mentions and emoji. Code is left as it is. */
function decodeText(text: string): string {
  const wrapped = /```.*?```|`[^`]*`|<(https?:\/\/[^\s<>]+)>|<([@#])[!&]?(\d+)>|<a?(:\w+:)\d+>/gs;
  return text.replace(wrapped, (code, link, sign, id, emoji) => link ?? emoji ?? (sign ? sign + id : code)).trim();
}
