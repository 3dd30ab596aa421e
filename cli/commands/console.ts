import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { serveConsole } from '../console.ts';
import type { GlobalOptions } from '../output.ts';
import { openBot, openProject } from '../project.ts';
import { watchProject } from '../reload.ts';

/** The console alone, on the bot's store. With no token set, it makes one up for this run. */
export async function consoleCommand(options: GlobalOptions): Promise<undefined> {
  const project = await openProject(options);
  const own = project.environment.SKILLBOT_CONSOLE_TOKEN;
  const token = own ?? randomBytes(18).toString('base64url');
  const core = await openBot(project);
  await watchProject(project, core, () => {});
  const { url } = await serveConsole(core, project.environment, token);
  process.stderr.write(`The console is at ${url}/${own ? '' : `#token=${token}`}\n`);
  await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
}
