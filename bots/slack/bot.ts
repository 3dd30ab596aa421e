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
import type { Dispatcher } from 'undici';
import { z } from 'zod';
import { ConfigError, reasonOf } from '../../core/base/errors.ts';
import { parseJson } from '../../core/base/json.ts';
import type { Bot, Session } from '../bot.ts';
import { takeMessage } from '../intake.ts';
import { decodeEvent, Identity } from './decode.ts';
import { leanFetch } from './fetch.ts';
import { missedOnSlack } from './history.ts';
import { publishHome } from './home.ts';
import { listen } from './listen.ts';
import { slackSurface } from './surface.ts';

const Hello = z.object({ type: z.literal('hello'), num_connections: z.number().optional() });
/** Slack tries an event again after a minute, and once more after five. */
const REDELIVERS_MS = 60_000;
const API_TIMEOUT_MS = 10_000;

export interface SlackSettings {
  token: string;
  transport: { appToken: string } | { signingSecret: string };
  apiUrl: string;
  /** Set behind a proxy. The socket does not use the global one. */
  dispatcher?: Dispatcher | undefined;
}

export interface SlackBot extends Bot {
  /** For `/slack/events`, when Slack comes over HTTP. */
  listener: RequestListener | undefined;
}

/**
 * Bolt acknowledges an event before its listeners run. This stores it first, so that Slack resends what was not
 * stored.
 */
class StoreFirstApp extends App {
  onEvent: (event: ReceiverEvent) => Promise<void> = async () => {};

  override async processEvent(event: ReceiverEvent): Promise<void> {
    if (!event.body.event) return super.processEvent(event);
    await this.onEvent(event);
    await event.ack();
  }
}

export function slackBot({ token, transport, apiUrl: slackApiUrl, dispatcher }: SlackSettings, log: Logger): SlackBot {
  const logger = boltLogger(log);
  const common = { slackApiUrl, logger, timeout: API_TIMEOUT_MS };
  const client = new webApi.WebClient(token, {
    ...common,
    timeout: 0,
    fetch: leanFetch(API_TIMEOUT_MS),
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
  });
  // The socket has a client of its own, which must go on retrying or it never reconnects.
  const clientOptions = { ...common, retryConfig: { forever: true, maxTimeout: 30_000 } };
  const receiver =
    'appToken' in transport
      ? new SocketModeReceiver({
          ...transport,
          ...(dispatcher && { dispatcher }),
          logger,
          installerOptions: { clientOptions },
        })
      : new HTTPReceiver({ ...transport, logger });
  let identity: Identity | undefined;
  let session: Session | undefined;
  const socket = receiver instanceof SocketModeReceiver ? receiver.client : undefined;
  socket?.on('ws_message', (data) => {
    const hello = `${data}`.includes('"hello"') && Hello.safeParse(parseJson(`${data}`)).data;
    if (hello) session = { connections: hello.num_connections };
  });
  // Reading is safe to repeat, and a long history needs its rate limit waited out.
  const reader = new webApi.WebClient(token, { ...common, retryConfig: { retries: 3 } });

  return {
    surface: slackSurface(client, () => Identity.parse(identity)),
    listener: receiver instanceof HTTPReceiver ? receiver.requestListener : undefined,
    session: () => (!socket || socket.websocket?.isActive() ? session : undefined),
    redeliversMs: REDELIVERS_MS,
    missed: (since, recent) => missedOnSlack(reader, Identity.parse(identity), since, recent),
    async signIn() {
      const persistent = new webApi.WebClient(token, clientOptions);
      identity = Identity.parse(await persistent.auth.test().catch(blame('SLACK_BOT_TOKEN')));
    },
    async listen(core) {
      const me = Identity.parse(identity);
      const authorize = async () => ({ botToken: token, botId: me.bot_id, botUserId: me.user_id });
      const app = new StoreFirstApp({ receiver, authorize, logger, clientOptions: { ...common }, convoStore: false });
      app.onEvent = ({ body, retryNum }) => {
        publishHome(core, client, me, body).catch((error) => log.warn(`App Home was not shown: ${reasonOf(error)}`));
        return takeMessage(core, decodeEvent(body, me, retryNum ? true : undefined));
      };
      listen(app, core, client, me);
      await socket?.start().catch(blame('SLACK_APP_TOKEN'));
      session ??= {};
    },
    async disconnect() {
      session = undefined;
      if (receiver instanceof SocketModeReceiver) await receiver.stop();
    },
  };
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
