import { execFile } from 'node:child_process';
import { access, constants, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { lock } from 'proper-lockfile';
import { ConfigError, reasonOf } from '../base/errors.ts';
import { digest } from '../base/json.ts';

export const VENV_PYTHON = '.venv/bin/python';
const INSTALL_TIMEOUT_MS = 600_000;

interface Ecosystem {
  /** The first says whether the skill uses this ecosystem. A change to any of them builds anew. */
  files: [string, ...string[]];
  target: string;
  commands(present: string[]): [string, ...string[]][];
}

const ECOSYSTEMS: Ecosystem[] = [
  {
    files: ['requirements.txt'],
    target: '.venv',
    commands: () => [
      ['python3', '-m', 'venv', '.venv'],
      [VENV_PYTHON, '-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', '-r', 'requirements.txt'],
    ],
  },
  {
    files: ['package.json', 'package-lock.json'],
    target: 'node_modules',
    commands: (present) => [
      [
        'npm',
        ...(present.includes('package-lock.json') ? ['ci'] : ['install', '--no-package-lock']),
        '--install-links',
        '--omit=dev',
        '--no-audit',
        '--no-fund',
      ],
    ],
  },
];

/** Gives the skill's folder its own `.venv` or `node_modules`, unless it has those that its files ask for. */
export async function installDependencies(folder: string, env: Record<string, string>): Promise<void> {
  const read = (path: string) => readFile(join(folder, path), 'utf8').catch(() => undefined);
  for (const { files, target, commands } of ECOSYSTEMS) {
    const contents = await Promise.all(files.map(read));
    const stamp = join(target, '.built-for');
    const isBuilt = async () => (await read(stamp)) === digest([folder, contents]);
    if (contents[0] === undefined || (await isBuilt())) continue;

    const patience = { retries: INSTALL_TIMEOUT_MS / 1000, minTimeout: 1000, maxTimeout: 1000 };
    let release: (() => Promise<void>) | undefined;
    try {
      // Fail now on a read-only folder, where the lock would be retried until the time-out.
      await access(folder, constants.W_OK);
      release = await lock(folder, {
        lockfilePath: join(folder, '.building'),
        retries: patience,
        onCompromised: () => {},
      });
      if (await isBuilt()) continue;
      await rm(join(folder, target), { recursive: true, force: true });
      for (const [program, ...args] of commands(files.filter((_, index) => contents[index] !== undefined))) {
        await promisify(execFile)(program, args, { cwd: folder, env, timeout: INSTALL_TIMEOUT_MS });
      }
      await mkdir(join(folder, target), { recursive: true });
      await writeFile(join(folder, stamp), digest([folder, contents]));
    } catch (error) {
      const said = error instanceof Error ? error.message.split('\n').find((line) => /error/i.test(line)) : undefined;
      throw new ConfigError(
        `${join(folder, files[0])}:1: could not be installed (${said ?? reasonOf(error)}). Correct it, and run "skillbot check".`,
      );
    } finally {
      await release?.().catch(() => {});
    }
  }
}
