import { Console } from 'node:console';
import { Writable } from 'node:stream';
import { failOwner, isInSkill } from '../core/gate/context/stray-errors.ts';
import type { CliProject } from './project.ts';
import { openProject, type ProjectFlags } from './project.ts';

/**
 * Opens the project for a process that is about to run skills. What a skill prints goes to standard error, masked,
 * and an error that it does not catch fails its own request and no other.
 */
export async function openGuarded(options: ProjectFlags): Promise<CliProject> {
  let mask = (text: string) => text;
  const write = (chunk: Buffer, _: string, done: () => void) => {
    process.stderr.write(mask(chunk.toString()));
    done();
  };
  globalThis.console = new Console(new Writable({ write }));
  const project = await openProject(options);
  mask = (text) => project.secrets.mask(text);
  process.on('uncaughtException', (err) => {
    project.log.error({ err }, 'An error was not caught');
    failOwner(err);
  });
  process.on('unhandledRejection', (err) =>
    project.log.error({ err }, 'A promise was rejected and nobody was waiting'),
  );
  // With nobody reading, a failed write to these would be logged to them without end.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

  const exit = process.exit.bind(process);
  process.exit = (code) => {
    if (isInSkill()) throw new Error('A skill may not end the process. Return or throw instead');
    return exit(code);
  };
  return project;
}
