import { join } from 'node:path';
import { consoleListener } from '../console/server.ts';
import type { Runtime } from '../core/runtime.ts';
import { createMetrics } from '../core/trace/metrics.ts';
import type { Environment } from './environment.ts';
import { listen } from './listen.ts';
import { PACKAGE_ROOT } from './project.ts';

/** The console and the metrics have a listener of their own, so that exposing Slack's endpoint exposes neither. */
export async function serveConsole(runtime: Runtime, environment: Environment, token: string) {
  const { SKILLBOT_CONSOLE_HOST: host, SKILLBOT_CONSOLE_PORT: wanted } = environment;
  const metrics = createMetrics(runtime);
  runtime.observers.push(metrics.record);
  const folders = { assets: join(PACKAGE_ROOT, 'console/page'), scripts: join(PACKAGE_ROOT, 'dist/console/page') };
  const listener = consoleListener(runtime, { token, metrics: metrics.registry, ...folders });
  const { port, close } = await listen(listener, host, wanted, 'SKILLBOT_CONSOLE_HOST or SKILLBOT_CONSOLE_PORT');
  return { url: `http://${host.includes(':') ? `[${host}]` : host}:${port}`, close };
}
