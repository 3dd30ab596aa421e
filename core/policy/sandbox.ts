import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import which from 'which';
import { SkillError } from '../base/skill-error.ts';
import { ENV_FILE, type FileBoundary, within } from './files.ts';
import { otherNames } from './hard-links.ts';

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
  /** What bubblewrap said, if it is installed and does not work. */
  trouble?: string | undefined;
  prlimit: string | undefined;
}

const confinersByPath = new Map<string, Confiners>();

/** Tried once in a process. */
export function findConfiners(path: string): Confiners {
  const found = confinersByPath.get(path) ?? tryConfiners(path);
  confinersByPath.set(path, found);
  return found;
}

/** bubblewrap counts only if it works: in many containers it is installed, and may not make namespaces. */
function tryConfiners(path: string): Confiners {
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
  const tried = bwrap ? spawnSync(bwrap, trial, { encoding: 'utf8' }) : undefined;
  const trouble = tried && tried.status !== 0 ? (tried.error?.message ?? tried.stderr.trim()) : undefined;
  return { bwrap: trouble === undefined ? bwrap : undefined, trouble, prlimit: find('prlimit') };
}

export interface Confinement {
  /** With links resolved. */
  files: FileBoundary;
  /** What it may read although it lies among the bot's own files, such as the skill's folder. */
  own: string[];
  /** Writable, and gone afterwards. */
  scratch: string | undefined;
  network: boolean;
  /** Set for a skill that works on the machine itself. It then sees all but the bot's own files. */
  machine: 'read' | 'write' | undefined;
  /** The home folder of the bot's user. */
  userHome: string;
}

/** The arguments to bubblewrap that come before the command. Later mounts lie on top of earlier ones. */
export async function sandboxArguments(confinement: Confinement, program: string, cwd: string): Promise<string[]> {
  const { own, scratch, network, machine } = confinement;
  const files = await withLinksClosed(confinement);
  const bind = (flag: string, paths: string[]) => paths.flatMap((path) => [flag, path, path]);
  const tools = machine ? [] : installations([program, process.execPath], confinement);
  const view = machine
    ? [machine === 'write' ? '--bind' : '--ro-bind', '/', '/']
    : [
        ...(scratch ? ['--bind', scratch, '/tmp'] : []),
        ...bind('--ro-bind-try', [...SYSTEM, ...tools, ...files.read]),
        '--proc',
        '/proc',
      ];
  const exposed = machine ? ['/'] : [...SYSTEM, ...tools, ...files.read, ...files.write];
  const outer = hiding(files.closed.filter((path) => path !== '/proc' && within(exposed, path)));
  // A folder of libraries may hold the bot's own, which the process needs as well.
  const isHidden = (path: string) => within(own, path) && !own.includes(path) && basename(path) !== 'node_modules';
  const inner = hiding(files.closed.filter(isHidden));
  const visible = [...exposed, ...own];
  return [
    ...ISOLATION,
    ...(network ? [] : ['--unshare-net']),
    ...view,
    ...['--dev', '/dev'],
    ...bind('--bind-try', files.write),
    ...outer.mounts,
    ...bind('--ro-bind-try', own),
    ...inner.mounts,
    ...bind('--bind', scratch ? [scratch] : []),
    ...(within(visible, program) ? [] : ['--symlink', realpathSync(program), program]),
    ...[...outer.folders, '/dev', ...(machine ? [] : ['/'])].flatMap((path) => ['--remount-ro', path]),
    ...['--chdir', cwd, '--'],
  ];
}

/** Lays an empty file or folder over each of these. */
function hiding(paths: string[]): { mounts: string[]; folders: string[] } {
  const kinds = [...new Set(paths)].map((path) => ({ path, stats: statSync(path, { throwIfNoEntry: false }) }));
  const all = kinds.filter(({ stats }) => stats?.isDirectory()).map(({ path }) => path);
  const folders = all.filter((path) => !all.some((other) => other !== path && within([other], path)));
  const files = kinds.filter(({ path, stats }) => stats?.isFile() && !within(folders, path));
  return {
    folders,
    mounts: [
      ...files.flatMap(({ path }) => ['--ro-bind', '/dev/null', path]),
      ...folders.flatMap((path) => ['--tmpfs', path]),
    ],
  };
}

/** A hard link shows a closed file under a name that no mount hides. Entries that are no files, such as URLs, go too. */
async function withLinksClosed({ files, machine }: Confinement): Promise<FileBoundary> {
  const { home, write, closed } = files;
  const read = files.read.filter((path) => existsSync(path));
  const { found, elsewhere } = await otherNames(closed, [...read, ...write, ...(machine ? [home] : [])]);
  const [exposed] = machine ? elsewhere.filter((path) => ENV_FILE.test(basename(path))) : [];
  if (exposed) {
    const cause = `${basename(exposed)} has a hard link somewhere on this machine, where I cannot hide it from a process`;
    throw new SkillError('refused', `${cause}. An admin must replace that link with a copy, or remove it.`);
  }
  return { home, read, write, closed: [...closed, ...found] };
}

/** A program outside the system's folders gets its installation folder mounted, unless that is a home folder. */
function installations(programs: string[], { files, own, userHome }: Confinement): string[] {
  const outside = programs.map((program) => realpathSync(program)).filter((path) => !within([...SYSTEM, ...own], path));
  return outside.map((path) => {
    const prefix = dirname(dirname(path));
    const isOwn =
      /^(s?bin|shims)$/.test(basename(dirname(path))) &&
      ![userHome, join(userHome, '.local'), files.home].some((each) => within([prefix], each));
    return isOwn ? prefix : path;
  });
}
