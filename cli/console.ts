import { join } from 'node:path';
import { consoleListener } from '../console/server.ts';
import { PACKAGE_ROOT } from '../core/base/package.ts';
import type { Skillbot } from '../core/skillbot.ts';
import type { Environment } from './environment.ts';
import { listen } from './listen.ts';

/** The console and the metrics have a listener of their own, so that exposing Slack's endpoint exposes neither. */
export async function serveConsole(core: Skillbot, environment: Environment, token: string) {
  const { SKILLBOT_CONSOLE_HOST: host, SKILLBOT_CONSOLE_PORT: wanted } = environment;
  const metrics = await core.observe.metrics(core.platforms);
  const folders = { assets: join(PACKAGE_ROOT, 'console/page'), scripts: join(PACKAGE_ROOT, 'dist/console/page') };
  const listener = consoleListener(core, { token, metrics, ...folders });
  const { port, close } = await listen(listener, host, wanted, 'SKILLBOT_CONSOLE_HOST or SKILLBOT_CONSOLE_PORT');
  return { url: `http://${host.includes(':') ? `[${host}]` : host}:${port}`, close };
}
