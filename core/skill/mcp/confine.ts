import { realpath, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import which from 'which';
import { digest } from '../../base/json.ts';
import { realBoundary, within } from '../../policy/files.ts';
import { type Confiners, sandboxArguments } from '../../policy/sandbox.ts';
import type { OwnFiles } from '../own-files.ts';

export interface Machine {
  home: string;
  environment: Record<string, string>;
  confiners(): Confiners;
}

/** A server's command as it runs in the sandbox: with the machine and the network, but without the bot's own files. */
export async function confined(
  [name = '', ...args]: string[],
  machine: Machine,
  ownFiles: OwnFiles,
): Promise<string[]> {
  const { home, environment, confiners } = machine;
  const { bwrap } = confiners();
  const program = await which(name.includes('/') ? resolve(home, name) : name, {
    path: environment.PATH ?? '',
    nothrow: true,
  });
  if (!bwrap || !program) return [name, ...args];

  const files = await realBoundary({ home, read: [], write: [], closed: ownFiles.all });
  const real = async (paths: string[]) =>
    (await Promise.all(paths.map((path) => realpath(resolve(home, path)).catch(() => [])))).flat();
  // The server needs its libraries, and its own folder if that is among the skills.
  const skills = await real(ownFiles.skills);
  const scripts = (await real([program, ...args])).filter((path) => within(skills, dirname(path)));
  const own = [...(await real(ownFiles.code)), ...scripts.map(dirname)];
  const confinement = { files, own, scratch: undefined, network: true, machine: 'write' as const, userHome: '/' };
  return [bwrap, ...(await sandboxArguments(confinement, program, files.home)), program, ...args];
}

/** Tells whether one of the files has been replaced since the last look. A running process can see the new one. */
export async function watchIdentity(ownFiles: OwnFiles): Promise<() => Promise<boolean>> {
  let known = digest(await identityOf(ownFiles));
  return async () => {
    const current = digest(await identityOf(ownFiles));
    const hasChanged = current !== known;
    known = current;
    return hasChanged;
  };
}

const identityOf = ({ all }: OwnFiles) =>
  Promise.all(
    all.map((path) =>
      stat(path).then(
        ({ ino, birthtimeMs }) => [ino, birthtimeMs],
        () => null,
      ),
    ),
  );
