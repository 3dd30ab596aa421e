import { execFile } from 'node:child_process';
import { access, constants, mkdir, mkdtemp, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { ConfigError, reasonOf } from '../base/errors.ts';
import { digest } from '../base/json.ts';
import { sandboxArguments } from '../policy/sandbox.ts';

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

/** Where an installer finds its index and its certificates. */
const INSTALLER_FILES =
  /^(pip_cert|pip_find_links|ssl_cert_\w+|node_extra_ca_certs|requests_ca_bundle|npm_config_cafile)$/i;

/** Installing runs the packages' own scripts. In here they have the network, and can change only the target. */
async function runConfined(
  bwrap: string,
  [name = '', ...args]: string[],
  folder: string,
  target: string,
  env: Record<string, string>,
) {
  const [cwd, scratch] = [await realpath(folder), await mkdtemp(join(tmpdir(), 'skillbot-install-'))];
  const settings = Object.entries(env).flatMap(([key, path]) => (INSTALLER_FILES.test(key) ? path : []));
  const files = { home: cwd, read: [cwd, '/etc/pip.conf', ...settings], write: [join(cwd, target)], closed: [] };
  try {
    const program = name.includes('/') ? join(cwd, name) : await which(name, { path: env.PATH ?? '' });
    const confinement = { files, own: [], scratch, network: true, machine: undefined, userHome: env.HOME ?? '/' };
    const options = { env: { ...env, HOME: '/tmp', TMPDIR: '/tmp' }, timeout: INSTALL_TIMEOUT_MS };
    await promisify(execFile)(
      bwrap,
      [...(await sandboxArguments(confinement, program, cwd)), program, ...args],
      options,
    );
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/**
 * Gives the skill's folder its own `.venv` or `node_modules`, unless it has those that its files ask for. With `bwrap`,
 * that is done in the sandbox.
 */
export async function installDependencies(folder: string, env: Record<string, string>, bwrap?: string): Promise<void> {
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
      const { lock } = await import('proper-lockfile');
      release = await lock(folder, {
        lockfilePath: join(folder, '.building'),
        retries: patience,
        onCompromised: () => {},
      });
      if (await isBuilt()) continue;
      await rm(join(folder, target), { recursive: true, force: true });
      await mkdir(join(folder, target));
      for (const [program, ...args] of commands(files.filter((_, index) => contents[index] !== undefined))) {
        await (bwrap
          ? runConfined(bwrap, [program, ...args], folder, target, env)
          : promisify(execFile)(program, args, { cwd: folder, env, timeout: INSTALL_TIMEOUT_MS }));
      }
      await mkdir(join(folder, target), { recursive: true });
      // A package may have left a link under this name.
      await writeFile(join(folder, stamp), digest([folder, contents]), { flag: 'wx' });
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
