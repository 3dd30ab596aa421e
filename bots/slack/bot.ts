import type { RequestListener } from 'node:http';
import {
  App,
  type Logger as BoltLogger,
  HTTPReceiver,
  LogLevel,
  type ReceiverEvent,
  SocketModeReceiver,
  webApi,
} from '@slack/bolt';
import type { Logger } from 'pino';
import { ConfigError, reasonOf } from '../../core/errors.ts';
import { receive } from '../../core/request/inbox.ts';
import type { Runtime } from '../../core/runtime.ts';
import type { Bot } from '../bot.ts';
import { takeClick, takeCommand } from '../intake.ts';
import { Click, Command, decodeCommand, decodeEvent, Identity } from './decode.ts';
import { encodePost } from './encode.ts';
import { slackSurface } from './surface.ts';

const API_TIMEOUT_MS = 10_000;

export interface SlackSettings {
  token: string;
  transport: { appToken: string } | { signingSecret: string };
  apiUrl: string;
}

export interface SlackBot extends Bot {
  /** For `/slack/events`, when Slack comes over HTTP. */
  listener: RequestListener | undefined;
}

/** Bolt acknowledges an event before its listeners run. This waits for them, so that Slack resends what was not stored. */
class PatientApp extends App {
  override async processEvent(event: ReceiverEvent): Promise<void> {
    if (!event.body.event) return super.processEvent(event);
    await super.processEvent({ ...event, ack: async () => {} });
    await event.ack();
  }
}

export function slackBot({ token, transport, apiUrl: slackApiUrl }: SlackSettings, log: Logger): SlackBot {
  const logger = boltLogger(log);
  const common = { slackApiUrl, logger, timeout: API_TIMEOUT_MS };
  const client = new webApi.WebClient(token, { ...common, retryConfig: { retries: 0 }, rejectRateLimitedCalls: true });
  // The socket has a client of its own, which must go on retrying or it never reconnects.
  const clientOptions = { ...common, retryConfig: { forever: true, maxTimeout: 30_000 } };
  const receiver =
    'appToken' in transport
      ? new SocketModeReceiver({ ...transport, logger, installerOptions: { clientOptions } })
      : new HTTPReceiver({ ...transport, logger });
  let identity: Identity | undefined;
  let connected = false;

  return {
    surface: slackSurface(client, () => Identity.parse(identity)),
    listener: receiver instanceof HTTPReceiver ? receiver.requestListener : undefined,
    isConnected: () =>
      receiver instanceof SocketModeReceiver ? (receiver.client.websocket?.isActive() ?? false) : connected,
    async connect(runtime) {
      const persistent = new webApi.WebClient(token, clientOptions);
      const me = Identity.parse(await persistent.auth.test().catch(blame('SLACK_BOT_TOKEN')));
      identity = me;
      const authorize = async () => ({ botToken: token, botId: me.bot_id, botUserId: me.user_id });
      listen(
        new PatientApp({ receiver, authorize, logger, clientOptions: { ...common }, convoStore: false }),
        runtime,
        client,
        me,
      );
      if (receiver instanceof SocketModeReceiver) await receiver.start().catch(blame('SLACK_APP_TOKEN'));
      connected = true;
    },
    async disconnect() {
      connected = false;
      if (receiver instanceof SocketModeReceiver) await receiver.stop();
    },
  };
}

function listen(app: App, runtime: Runtime, client: webApi.WebClient, me: Identity): void {
  app.event(/^(app_mention|message)$/, async ({ body }) => {
    const message = decodeEvent(body, me);
    if (message) await receive(runtime, message);
  });

  app.command(/./, async ({ body, ack }) => {
    const command = Command.parse(body);
    await ack(await takeCommand(runtime, command.command.slice(1), decodeCommand(command, me, runtime.now())));
  });

  app.action(/./, async ({ body, ack }) => {
    const { user, channel, message, actions } = Click.parse(body);
    const notice = await takeClick(runtime, `slack:${user.id}`, actions[0].action_id);
    await ack();
    const [page] = notice ? encodePost({ body: [notice], footer: [], buttons: [] }) : [];
    if (page)
      await client.chat.postEphemeral({ channel: channel.id, user: user.id, thread_ts: message?.thread_ts, ...page });
  });
}

const blame = (variable: string) => (error: unknown) => {
  throw new ConfigError(`Slack refused ${variable}: ${reasonOf(error)}. Copy it again from the app's settings.`);
};

/** Bolt's debug and info lines hold payloads, so only its warnings and errors are kept. */
function boltLogger(log: Logger): BoltLogger {
  const ignore = () => {};
  const text = (parts: unknown[]) => `Slack: ${parts.map(reasonOf).join(' ')}`;
  return {
    debug: ignore,
    info: ignore,
    warn: (...parts) => log.warn(text(parts)),
    error: (...parts) => log.error(text(parts)),
    setLevel: ignore,
    getLevel: () => LogLevel.WARN,
    setName: ignore,
  };
}
