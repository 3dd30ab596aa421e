import { setTimeout as sleep } from 'node:timers/promises';
import {
  Client,
  DefaultRestOptions,
  DiscordAPIError,
  type Message as DiscordMessage,
  Events,
  GatewayCloseCodes,
  GatewayDispatchEvents,
  GatewayIntentBits,
  Partials,
  type RESTOptions,
  Routes,
  Status,
} from 'discord.js';
import pRetry from 'p-retry';
import type { Logger } from 'pino';
import { z } from 'zod';
import { ConfigError, reasonOf } from '../../core/base/errors.ts';
import type { Skillbot } from '../../core/skillbot.ts';
import type { Bot, Session } from '../bot.ts';
import { takeMessage } from '../intake.ts';
import { registerCommands } from './commands.ts';
import { decodeMessage } from './decode.ts';
import { missedOnDiscord } from './history.ts';
import { onInteraction } from './interactions.ts';
import { Members } from './members.ts';
import { discordSurface } from './surface.ts';

/** Discord resets a token that logs in 1,000 times in a day. With fewer than this left, they are spread out. */
const SPARE_LOGINS = 500;
const SWEEP_EVERY_S = 900;
const Identity = z.object({ id: z.string() });
const Gateway = z.object({ session_start_limit: z.object({ remaining: z.number(), reset_after: z.number() }) });

const INTENTS_ADVICE =
  'Discord refused the intents (4014). In the Developer Portal, under Bot, Privileged Gateway Intents, switch on Message Content Intent, or unset DISCORD_MESSAGE_CONTENT. Skillbot asks for no other';

export interface DiscordSettings {
  token: string;
  apiUrl: string;
  /** Ask for the privileged intent, to hear follow-ups that do not mention the bot. */
  messageContent: boolean;
}

/** Bolt installs a newer undici as the global dispatcher, through which discord.js's own cannot send a file. */
const makeRequest: RESTOptions['makeRequest'] = async (url, init) => {
  const { body } = init;
  if (!(body instanceof FormData)) return DefaultRestOptions.makeRequest(url, init);
  const encoded = new Response(body);
  const headers = { ...init.headers, 'content-type': encoded.headers.get('content-type') ?? '' };
  return DefaultRestOptions.makeRequest(url, { ...init, headers, body: new Uint8Array(await encoded.arrayBuffer()) });
};

export function createClient({ apiUrl, messageContent }: DiscordSettings): Client {
  return new Client({
    // Mentions and DMs carry their text without the privileged Message Content intent.
    intents: [
      GatewayIntentBits.Guilds,
      GatewayIntentBits.GuildMessages,
      GatewayIntentBits.DirectMessages,
      ...(messageContent ? [GatewayIntentBits.MessageContent] : []),
    ],
    // Without this, discord.js drops DMs in silence.
    partials: [Partials.Channel],
    shards: 'auto',
    // discord.js keeps all that it has seen. Recent messages are needed, or their edits are not reported.
    sweepers: {
      messages: { interval: SWEEP_EVERY_S, lifetime: SWEEP_EVERY_S },
      users: { interval: SWEEP_EVERY_S, filter: () => (user) => user.id !== user.client.user.id },
      guildMembers: { interval: SWEEP_EVERY_S, filter: () => (member) => member.id !== member.client.user.id },
    },
    allowedMentions: { parse: [] },
    rest: { api: apiUrl.replace(/\/$/, ''), makeRequest },
  });
}

/** Resolves once the servers are known. Rejects with the cause and the fix. */
export function logIn(client: Client, token: string): Promise<Client<true>> {
  return new Promise((resolve, reject) => {
    client.once(Events.ClientReady, resolve);
    client.once(Events.ShardDisconnect, ({ code }) => reject(new ConfigError(adviceOn(code))));
    client.login(token).catch((error) => reject(loginError(error)));
  });
}

function loginError(error: unknown): ConfigError {
  const reason = reasonOf(error);
  return new ConfigError(
    /intents/.test(reason) ? `${INTENTS_ADVICE}.` : `Cannot log in to Discord: ${reason}. Check DISCORD_TOKEN.`,
  );
}

const adviceOn = (code: number) =>
  code === GatewayCloseCodes.DisallowedIntents
    ? `${INTENTS_ADVICE}.`
    : `Discord closed the gateway for good, with code ${code}. Check DISCORD_TOKEN.`;

export function discordBot(settings: DiscordSettings, log: Logger, now: () => number): Bot {
  const client = createClient(settings);
  const members = new Members(client);
  const report = (error: unknown) => log.error(`Discord: ${reasonOf(error)}`);
  let identity: z.infer<typeof Identity> | undefined;
  let session: Session | undefined;
  client.on(Events.Error, report).on(Events.ShardError, report);
  // A resumed session has lost nothing. A new one may have.
  client.on(Events.ShardReady, () => {
    session = {};
  });
  for (const event of [GatewayDispatchEvents.MessageCreate, GatewayDispatchEvents.InteractionCreate]) {
    client.ws.on(event, (payload) => members.observe(payload));
  }

  /** discord.js gives up for good if its first call fails, so this waits until the API answers. */
  const insist = (route: `/${string}`) =>
    pRetry(() => client.rest.setToken(settings.token).get(route), {
      retries: Number.POSITIVE_INFINITY,
      maxTimeout: 30_000,
      shouldRetry: ({ error }) => !(error instanceof DiscordAPIError),
      onFailedAttempt: ({ error }) => void (error instanceof DiscordAPIError || report(error)),
    }).catch((error) => Promise.reject(loginError(error)));

  async function awaitTurn(): Promise<void> {
    const { remaining, reset_after } = Gateway.parse(await insist(Routes.gatewayBot())).session_start_limit;
    if (remaining >= SPARE_LOGINS) return;
    log.warn(
      `Discord allows only ${remaining} more logins today, so I wait before this one. Is the bot restarting in a loop?`,
    );
    await sleep(reset_after / Math.max(remaining, 1));
  }

  async function onMessage(core: Skillbot, raw: DiscordMessage): Promise<void> {
    await takeMessage(core, decodeMessage(raw)).catch(() => {
      // Discord will not send it again. A new session has it read from the history once the store is back.
      session &&= {};
    });
  }

  return {
    surface: discordSurface(client, members, () => Identity.parse(identity).id, now),
    session: () =>
      client.isReady() && client.ws.shards.every(({ status }) => status === Status.Ready) ? session : undefined,
    refresh: async (core) =>
      client.isReady() && registerCommands(core, client.rest, client.application.id).catch(report),
    redeliversMs: 0,
    missed: (since, recent) => missedOnDiscord(client, since, recent),
    async signIn() {
      identity = Identity.parse(await insist(Routes.user()));
    },
    async listen(core) {
      client.on(Events.MessageCreate, (message) => void onMessage(core, message).catch(report));
      // Someone may add the mention that they forgot. A message that was a request already stays as it was.
      client.on(
        Events.MessageUpdate,
        (_, message) => void (message.editedAt && onMessage(core, message).catch(report)),
      );
      client.on(Events.InteractionCreate, (interaction) => void onInteraction(core, interaction).catch(report));
      await awaitTurn();
      const { application } = await logIn(client, settings.token);
      client.on(Events.ShardDisconnect, ({ code }) => log.error(adviceOn(code)));
      await registerCommands(core, client.rest, application.id).catch(report);
    },
    disconnect: () => client.destroy(),
  };
}
