import type { RequestListener } from 'node:http';
import type { Bot } from '../bots/bot.ts';
import { keepPresence } from '../bots/presence.ts';
import { ConfigError, reasonOf } from '../core/errors.ts';
import { startWorker } from '../core/request/worker.ts';
import type { Runtime } from '../core/runtime.ts';
import { platformSettings } from './environment.ts';
import { listen } from './listen.ts';
import type { Project } from './project.ts';
import { watchProject } from './reload.ts';
import { wire } from './wiring.ts';

const DEFAULT_PORT = 3000;

/** A gateway takes messages and clicks in, and stores them. A worker advances what is stored, and posts. */
export const ROLES = ['both', 'gateway', 'worker'] as const;
export type Role = (typeof ROLES)[number];

export interface Server {
  runtime: Runtime;
  /** Empty when no platform has a token. */
  platforms: string[];
  /** Rejects if every platform refused to connect. */
  connected: Promise<void>;
  port: number | undefined;
  consoleUrl: string | undefined;
  /** Stops taking messages, and waits for the requests in hand. */
  stop(): Promise<void>;
}

/** Connects each platform that has a token, with a worker for each, and serves the HTTP endpoints. */
export async function startServer(
  project: Project,
  { role = 'both', now = Date.now }: { role?: Role; now?: () => number } = {},
): Promise<Server> {
  const { environment, log } = project;
  const [listens, works] = [role !== 'worker', role !== 'gateway'];
  const { bots, slackListener } = await createBots(project, now, listens);
  if (role !== 'both' && !(environment.REDIS_URL && bots.size > 0)) {
    const lacking = environment.REDIS_URL ? 'a token for Slack or Discord' : 'REDIS_URL';
    throw new ConfigError(`A ${role} needs ${lacking}. Set it, or leave --role out.`);
  }
  const runtime = await wire(project, { surfaces: new Map([...bots].map(([name, bot]) => [name, bot.surface])), now });
  const workers: (() => Promise<void>)[] = [];
  if (works && bots.size > 0) {
    runtime.warmUp();
    // With a server about, terminal requests expire and recover although their command has exited.
    workers.push(startWorker(runtime, 'terminal'));
  }
  const presences = listens ? [...bots].map(([name, bot]) => keepPresence(runtime, name, bot)) : [];
  const stopWatching = await watchProject(project, runtime, async (contents) => {
    await runtime.adopt(contents);
    for (const bot of bots.values()) void bot.refresh?.(runtime);
  });
  const [failed, signedIn] = [new Set<string>(), new Set<string>()];

  let trouble: string | undefined;
  /** Why this process cannot take a message, if it cannot. */
  async function unreadiness(): Promise<string | undefined> {
    const fault = await runtime.store.checkWritable().then(() => undefined, reasonOf);
    if (fault && fault !== trouble) log.error(fault);
    trouble = fault;
    const [name] =
      [...bots].find(([name, bot]) => !(listens ? bot.session() : signedIn.has(name)) && !failed.has(name)) ?? [];
    return fault ?? (name && `${name} is not connected`);
  }
  const listener: RequestListener = async (request, response) => {
    const reply = (status: number, text: string) =>
      void response.writeHead(status, { 'content-type': 'text/plain' }).end(`${text}\n`);
    const path = request.url?.split('?')[0];
    if (path === '/healthz') return reply(200, 'ok');
    if (path === '/readyz') {
      const cause = await unreadiness();
      return cause ? reply(503, `not ready: ${project.secrets.mask(cause)}`) : reply(200, 'ready');
    }
    if (path !== '/slack/events' || request.method !== 'POST' || !slackListener) return reply(404, 'not found');
    return bots.get('slack')?.session() ? slackListener(request, response) : reply(503, 'not ready');
  };
  const port = environment.PORT ?? (slackListener && DEFAULT_PORT);
  const http = port === undefined ? undefined : await listen(listener, environment.HOST, port, 'HOST or PORT');
  const token = environment.SKILLBOT_CONSOLE_TOKEN;
  const page = token ? await (await import('./console.ts')).serveConsole(runtime, environment, token) : undefined;
  if (page) log.info(`The console is at ${page.url}`);

  async function connect(name: string, bot: Bot): Promise<void> {
    try {
      await bot.signIn();
      if (listens) await bot.listen(runtime);
      if (works) workers.push(startWorker(runtime, name));
      signedIn.add(name);
      log.info(`Connected to ${name}`);
    } catch (error) {
      failed.add(name);
      log.error(reasonOf(error));
      if (failed.size === bots.size) throw new ConfigError('No platform could be connected.');
    }
  }

  return {
    runtime,
    platforms: [...bots.keys()],
    port: http?.port,
    consoleUrl: page?.url,
    connected: Promise.all([...bots].map(([name, bot]) => connect(name, bot))).then(() => {}),
    async stop() {
      http?.pause();
      page?.close();
      runtime.load.close();
      await stopWatching();
      // The platforms stay connected meanwhile: replies must go out, and new messages are stored for the next process.
      await Promise.all(workers.map((stopWorker) => stopWorker()));
      await Promise.all(presences.map((leave) => leave()));
      await Promise.allSettled([...bots.values()].map((bot) => bot.disconnect()));
      http?.close();
      await runtime.close();
    },
  };
}

async function createBots({ environment, log }: Project, now: () => number, listens: boolean) {
  const { slack, discord } = platformSettings(environment);
  const bots = new Map<string, Bot>();
  let slackListener: RequestListener | undefined;
  if (slack) {
    const bot = (await import('../bots/slack/bot.ts')).slackBot(slack, log);
    bots.set('slack', bot);
    slackListener = listens ? bot.listener : undefined;
  }
  if (discord) bots.set('discord', (await import('../bots/discord/bot.ts')).discordBot(discord, log, now));
  return { bots, slackListener };
}
