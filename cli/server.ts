import type { RequestListener } from 'node:http';
import type { Bot } from '../bots/bot.ts';
import { keepPresence } from '../bots/presence.ts';
import { TERMINAL } from '../bots/terminal/surface.ts';
import { ConfigError, reasonOf } from '../core/base/errors.ts';
import { hasDoors } from '../core/skill/doors.ts';
import type { Skillbot } from '../core/skillbot.ts';
import { createSkillbot } from '../core/skillbot.ts';
import type { Role } from './choices.ts';
import { DEFAULT_PORT, discordSettings, slackSettings } from './environment.ts';
import { listen } from './listen.ts';
import type { CliProject } from './project.ts';
import { watchProject } from './reload.ts';

export interface Server {
  core: Skillbot;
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
  project: CliProject,
  { role = 'both', now = Date.now }: { role?: Role; now?: () => number } = {},
): Promise<Server> {
  const { environment, log } = project;
  const [listens, works] = [role !== 'worker', role !== 'gateway'];
  const { bots, slackListener } = await createBots(project, now, listens);
  if (role !== 'both' && !(environment.REDIS_URL && bots.size > 0)) {
    const lacking = environment.REDIS_URL ? 'a token for Slack or Discord' : 'REDIS_URL';
    throw new ConfigError(`A ${role} needs ${lacking}. Set it, or leave --role out.`);
  }
  const core = await createSkillbot({
    ...project.options,
    surfaces: [TERMINAL, ...[...bots.values()].map(({ surface }) => surface)],
    now,
  });
  if (works && bots.size > 0) core.warmUp();
  // With a server about, terminal requests expire and recover although their command has exited.
  if (works) core.work(TERMINAL.ids.name);
  const presences = listens ? [...bots].map(([name, bot]) => keepPresence(core, name, bot)) : [];
  const port = environment.PORT ?? (slackListener || (listens && hasDoors(core.registry)) ? DEFAULT_PORT : undefined);
  const stopWatching = await watchProject(project, core, () => {
    for (const bot of bots.values()) void bot.refresh?.(core);
    if (listens && port === undefined && hasDoors(core.registry))
      log.warn('Restart the bot, to open its port for hooks and clients.');
  });
  const [failed, signedIn] = [new Set<string>(), new Set<string>()];

  let trouble: string | undefined;
  /** Why this process cannot take a message, if it cannot. */
  async function unreadiness(): Promise<string | undefined> {
    const fault = await core.store.checkWritable().then(() => undefined, reasonOf);
    if (fault && fault !== trouble) log.error(fault);
    trouble = fault;
    const [name] =
      [...bots].find(([name, bot]) => !(listens ? bot.session() : signedIn.has(name)) && !failed.has(name)) ?? [];
    return fault ?? (name && `${name} is not connected`);
  }
  let doors: Promise<RequestListener> | undefined;
  const listener: RequestListener = async (request, response) => {
    const reply = (status: number, text: string) =>
      void response.writeHead(status, { 'content-type': 'text/plain' }).end(`${text}\n`);
    const path = request.url?.split('?')[0];
    if (path === '/healthz') return reply(200, 'ok');
    if (path === '/readyz') {
      const cause = await unreadiness();
      return cause ? reply(503, `not ready: ${project.secrets.mask(cause)}`) : reply(200, 'ready');
    }
    if (listens && hasDoors(core.registry) && /^\/(hooks\/|mcp\/?$)/.test(path ?? '')) {
      doors ??= import('../bots/doors/doors.ts').then(({ doorsOf }) => doorsOf(core));
      return (await doors)(request, response);
    }
    if (path !== '/slack/events' || request.method !== 'POST' || !slackListener) return reply(404, 'not found');
    return bots.get('slack')?.session() ? slackListener(request, response) : reply(503, 'not ready');
  };
  const http = port === undefined ? undefined : await listen(listener, environment.HOST, port, 'HOST or PORT');
  if (http && listens && hasDoors(core.registry))
    log.info(`Hooks and MCP clients are served on ${environment.HOST}:${http.port}`);
  const token = environment.SKILLBOT_CONSOLE_TOKEN;
  const page = token ? await (await import('./console.ts')).serveConsole(core, environment, token) : undefined;
  if (page) log.info(`The console is at ${page.url}`);

  async function connect(name: string, bot: Bot): Promise<void> {
    try {
      await bot.signIn();
      if (listens) await bot.listen(core);
      if (works) core.work(name);
      signedIn.add(name);
      log.info(`Connected to ${name}`);
    } catch (error) {
      failed.add(name);
      log.error(reasonOf(error));
      if (failed.size === bots.size) throw new ConfigError('No platform could be connected.');
    }
  }

  return {
    core,
    platforms: [...bots.keys()],
    port: http?.port,
    consoleUrl: page?.url,
    connected: Promise.all([...bots].map(([name, bot]) => connect(name, bot))).then(() => {}),
    async stop() {
      http?.pause();
      page?.close();
      // The platforms stay connected meanwhile: replies must go out, and new messages are stored for the next process.
      await Promise.all([core.drain(), stopWatching()]);
      await Promise.all(presences.map((leave) => leave()));
      await Promise.allSettled([...bots.values()].map((bot) => bot.disconnect()));
      http?.close();
      await core.close();
    },
  };
}

async function createBots(project: CliProject, now: () => number, listens: boolean) {
  const [slack, discord, { log }] = [slackSettings(project), discordSettings(project), project];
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
