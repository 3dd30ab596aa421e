import { Console } from 'node:console';
import { Writable } from 'node:stream';
import { openProject, type Project, type ProjectOptions } from './project.ts';

/**
 * Opens the project for a process that is about to run skills. What a skill prints goes to standard error, masked,
 * and a promise that it forgot to await is logged and takes no other request down.
 */
export async function openGuarded(options: ProjectOptions): Promise<Project> {
  let mask = (text: string) => text;
  const write = (chunk: Buffer, _: string, done: () => void) => {
    process.stderr.write(mask(chunk.toString()));
    done();
  };
  globalThis.console = new Console(new Writable({ write }));
  const project = await openProject(options);
  mask = (text) => project.secrets.mask(text);
  process.on('unhandledRejection', (err) =>
    project.log.error({ err }, 'A promise was rejected and nobody was waiting'),
  );
  return project;
}
