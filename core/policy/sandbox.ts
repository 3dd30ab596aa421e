import { spawnSync } from 'node:child_process';
import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import which from 'which';
import { type FileBoundary, within } from './files.ts';

/** What programs need in order to run at all. */
const SYSTEM = [
  ...['usr', 'bin', 'sbin', 'lib', 'lib32', 'lib64', 'nix/store'].map((name) => `/${name}`),
  ...[
    'alternatives',
    'ld.so.cache',
    'localtime',
    'passwd',
    'group',
    'nsswitch.conf',
    'hosts',
    'resolv.conf',
    'fonts',
  ].map((name) => `/etc/${name}`),
  ...['ssl/certs', 'ssl/openssl.cnf', 'pki/tls/certs', 'pki/ca-trust', 'ca-certificates'].map((name) => `/etc/${name}`),
];

// A process namespace of its own is what ends every descendant, also one that has detached itself.
const ISOLATION = ['--unshare-user', '--unshare-pid', '--unshare-ipc', '--die-with-parent', '--cap-drop', 'ALL'];

/** The programs of this machine that confine others. */
export interface Confiners {
  bwrap: string | undefined;
  prlimit: string | undefined;
}

/** bubblewrap counts only if it works: in many containers it is installed, and may not make namespaces. */
export function findConfiners(path: string): Confiners {
  const find = (name: string) => which.sync(name, { path, nothrow: true }) ?? undefined;
  const bwrap = find('bwrap');
  const trial = [
    ...ISOLATION,
    '--unshare-net',
    '--ro-bind',
    '/',
    '/',
    '--proc',
    '/proc',
    '--dev',
    '/dev',
    '/bin/sh',
    '-c',
    ':',
  ];
  return { bwrap: bwrap && spawnSync(bwrap, trial).status === 0 ? bwrap : undefined, prlimit: find('prlimit') };
}

export interface Confinement {
  /** With links resolved. */
  files: FileBoundary;
  /** The skill's own folder, which it may read. */
  folder: string;
  /** Writable, and gone afterwards. */
  scratch: string;
  network: boolean;
  /** Set for a skill that works on the machine itself. It then sees all but the bot's own files. */
  machine: 'read' | 'write' | undefined;
  /** The home folder of the bot's user. */
  userHome: string;
}

/** The arguments to bubblewrap that come before the command. Later mounts lie on top of earlier ones. */
export function sandboxArguments(confinement: Confinement, program: string, cwd: string): string[] {
  const { files, folder, scratch, network, machine } = confinement;
  const bind = (flag: string, paths: string[]) => paths.flatMap((path) => [flag, path, path]);
  const tools = machine ? [] : installations([program, process.execPath], confinement);
  const view = machine
    ? [machine === 'write' ? '--bind' : '--ro-bind', '/', '/']
    : ['--bind', scratch, '/tmp', ...bind('--ro-bind-try', [...SYSTEM, ...tools, ...files.read]), '--proc', '/proc'];
  const exposed = machine ? ['/'] : [...SYSTEM, ...tools, ...files.read, ...files.write];
  const kinds = files.closed
    .filter((path) => path !== '/proc' && within(exposed, path))
    .map((path) => ({ path, stats: statSync(path, { throwIfNoEntry: false }) }));
  const folders = kinds.filter(({ stats }) => stats?.isDirectory()).map(({ path }) => path);
  const outermost = folders.filter(
    (path) =>
      !within(
        folders.filter((other) => other !== path),
        path,
      ),
  );
  const hidden = kinds.filter(({ path, stats }) => stats?.isFile() && !within(folders, path)).map(({ path }) => path);
  const visible = [...exposed, folder];
  return [
    ...ISOLATION,
    ...(network ? [] : ['--unshare-net']),
    ...view,
    ...['--dev', '/dev'],
    ...bind('--bind-try', files.write),
    ...hidden.flatMap((path) => ['--ro-bind', '/dev/null', path]),
    ...outermost.flatMap((path) => ['--tmpfs', path]),
    ...bind('--ro-bind', folder ? [folder] : []),
    ...bind('--bind', [scratch]),
    ...(within(visible, program) ? [] : ['--symlink', realpathSync(program), program]),
    ...[...outermost, '/dev', ...(machine ? [] : ['/'])].flatMap((path) => ['--remount-ro', path]),
    ...['--chdir', cwd, '--'],
  ];
}

/** A program outside the system's folders brings the folder that it is installed in, unless that holds much else. */
function installations(programs: string[], { files, folder, userHome }: Confinement): string[] {
  const outside = programs.map((program) => realpathSync(program)).filter((path) => !within([...SYSTEM, folder], path));
  return outside.map((path) => {
    const prefix = dirname(dirname(path));
    const isOwn =
      /^(s?bin|shims)$/.test(basename(dirname(path))) &&
      ![userHome, join(userHome, '.local'), files.home].some((each) => within([prefix], each));
    return isOwn ? prefix : path;
  });
}
