import {
  ApplicationCommandOptionType,
  Client,
  DiscordAPIError,
  type Message as DiscordMessage,
  Events,
  GatewayDispatchEvents,
  GatewayIntentBits,
  type Interaction,
  type InteractionReplyOptions,
  MessageFlags,
  Partials,
  Routes,
} from 'discord.js';
import pRetry from 'p-retry';
import type { Logger } from 'pino';
import type { Part } from '../../core/content.ts';
import { ConfigError, reasonOf } from '../../core/errors.ts';
import type { Runtime } from '../../core/runtime.ts';
import type { Bot } from '../bot.ts';
import { COMMAND, takeClick, takeCommand, takeMessage } from '../intake.ts';
import { decodeCommand, decodeMessage } from './decode.ts';
import { encodePost } from './encode.ts';
import { Members } from './members.ts';
import { discordSurface } from './surface.ts';

export interface DiscordSettings {
  token: string;
  apiUrl: string;
}

const UMBRELLA = {
  name: COMMAND,
  description: 'Ask in plain words, or name a skill',
  options: [{ type: ApplicationCommandOptionType.String, name: 'text', description: 'What you want', required: true }],
};

export function discordBot({ token, apiUrl }: DiscordSettings, log: Logger, now: () => number): Bot {
  const client = new Client({
    // Mentions and DMs carry their text without the privileged Message Content intent.
    intents: [GatewayIntentBits.Guilds, GatewayIntentBits.GuildMessages, GatewayIntentBits.DirectMessages],
    // Without this, discord.js drops DMs in silence.
    partials: [Partials.Channel],
    allowedMentions: { parse: [] },
    rest: { api: apiUrl.replace(/\/$/, '') },
  });
  const members = new Members(client);
  const report = (error: unknown) => log.error(`Discord: ${reasonOf(error)}`);
  client.on(Events.Error, report).on(Events.ShardError, report);
  client.on(Events.ShardDisconnect, ({ code }) =>
    report(`the gateway closed for good, with code ${code}. Check DISCORD_TOKEN`),
  );
  for (const event of [GatewayDispatchEvents.MessageCreate, GatewayDispatchEvents.InteractionCreate]) {
    client.ws.on(event, (payload) => members.observe(payload));
  }

  return {
    surface: discordSurface(client, members, now),
    isConnected: () => client.isReady(),
    async connect(runtime) {
      client.on(Events.MessageCreate, (message) => void onMessage(runtime, message).catch(report));
      client.on(Events.InteractionCreate, (interaction) => void onInteraction(runtime, interaction).catch(report));
      const ready = new Promise<Client<true>>((resolve) => client.once(Events.ClientReady, resolve));
      // discord.js gives up for good if its first call fails, so wait until the API answers.
      await pRetry(() => client.rest.setToken(token).get(Routes.gatewayBot()), {
        retries: Number.POSITIVE_INFINITY,
        maxTimeout: 30_000,
        shouldRetry: ({ error }) => !(error instanceof DiscordAPIError),
        onFailedAttempt: ({ error }) => void report(error),
      }).catch(() => {});
      await client.login(token).catch((error) => {
        throw new ConfigError(`Cannot log in to Discord: ${reasonOf(error)}. Check DISCORD_TOKEN.`);
      });
      const { application } = await ready;
      await client.rest.put(Routes.applicationCommands(application.id), { body: [UMBRELLA] }).catch(report);
    },
    disconnect: () => client.destroy(),
  };
}

async function onMessage(runtime: Runtime, raw: DiscordMessage): Promise<void> {
  const message = decodeMessage(raw);
  const notice = message && (await takeMessage(runtime, message));
  if (notice) await raw.reply(notice);
}

/** An interaction's token dies after 15 minutes, so it only acknowledges. All else is an ordinary message. */
async function onInteraction(runtime: Runtime, interaction: Interaction): Promise<void> {
  if (interaction.isChatInputCommand()) {
    const notice = await takeCommand(runtime, interaction.commandName, decodeCommand(interaction));
    await interaction.reply(privately(notice ?? 'On it.'));
  } else if (interaction.isButton()) {
    const notice = await takeClick(runtime, `discord:${interaction.user.id}`, interaction.customId, interaction.id);
    await (notice ? interaction.reply(privately(notice)) : interaction.deferUpdate());
  }
}

function privately(notice: Part): InteractionReplyOptions {
  return {
    content: encodePost({ body: [notice], footer: [], buttons: [] })[0]?.content,
    flags: MessageFlags.Ephemeral,
  };
}
