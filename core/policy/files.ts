import { lstat, opendir, readdir, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Attachment } from '../base/content.ts';
import { codesOf } from '../base/errors.ts';
import { SkillError } from '../base/skill-error.ts';
import { isLinkTo } from './hard-links.ts';

/** Copies such as .env.bak hold the same secrets. */
export const ENV_FILE = /^\.env(\W|$)/;
const MAX_LISTED_ENTRIES = 200_000;
const MAX_NAMED_MATCHES = 5;

export interface ListedFile {
  /** The real path. */
  path: string;
  /** The shortest path that `resolve` takes for this file: from its root, or else the whole. */
  name: string;
}

export interface Files {
  /**
   * The real path of an attachment, or of an existing file inside the skill's `access.read` folders.
   * A relative path is tried in each folder, then beside the registry. A bare name is also looked for further down.
   */
  resolve(path: string): Promise<string>;
  /** The real path that a file has, or would get, inside `access.write`. A new one goes in the first folder. */
  writable(path: string): Promise<string>;
  /** The real paths of the `access.read` folders. */
  roots(): Promise<string[]>;
  /** Every file inside `access.read`, without links, hidden entries and `node_modules`. */
  list(): AsyncGenerator<ListedFile>;
  /** The bytes of a file that `resolve` takes, with every secret masked. */
  read(path: string): AsyncGenerator<Buffer>;
  /**
   * Keeps a file of up to 10 MiB as it is now, for a reply's `{ file }` or a frozen action. Refuses bytes that hold a
   * secret.
   */
  attach(name: string, content: string | Uint8Array): Promise<Attachment>;
  /** The bytes that `attach` kept. */
  bytesOf(attachment: Attachment): Promise<Buffer>;
  /** The empty folder that `exec` starts in. It is removed when the call ends. */
  scratch(): Promise<string>;
}

export interface FileBoundary {
  /** The registry's folder. */
  home: string;
  read: string[];
  write: string[];
  /** The bot's own files, closed even inside a root. */
  closed: string[];
}

/** The same boundary with every link resolved. */
export async function realBoundary({ home, read, write, closed }: FileBoundary): Promise<FileBoundary> {
  const real = (paths: string[]) => Promise.all(paths.map(async (path) => (await locate(resolve(home, path))).path));
  const copies = (await readdir(home)).filter((name) => ENV_FILE.test(name));
  return {
    home: await realpath(home),
    read: await real(read),
    write: await real(write),
    closed: await real([...new Set([...closed, ...copies.map((name) => join(home, name))])]),
  };
}

export function guardFiles(boundary: FileBoundary): Pick<Files, 'resolve' | 'writable' | 'roots' | 'list'> {
  /** Where the path leads. The answer must not tell whether something exists outside the roots. */
  async function find(path: string, side: 'read' | 'write'): Promise<Place> {
    if (path.includes('\0')) throw new SkillError('refused', 'That is not a file name.');
    const { home, closed, [side]: roots } = await realBoundary(boundary);
    const places = await Promise.all([...roots, home].map((base) => locate(resolve(base, path))));
    const allowed = (place: Place | undefined) =>
      place && within(roots, place.path) && !within(closed, place.path) && !ENV_FILE.test(basename(place.path));
    const [inRoot, beside] = [places[0], places.at(-1)];
    // A relative path may begin with its root's name, as in "files/new.txt", unless that root holds the registry's
    // folder.
    const namesRoot =
      beside &&
      within(
        roots.filter((root) => !within([root], home)),
        beside.path,
      );
    const found =
      places.find((place) => place.exists && allowed(place)) ??
      (allowed(inRoot) && (namesRoot && allowed(beside) ? beside : inRoot));
    if (found && !(found.exists && (await isLinkTo(found.path, closed)))) return found;
    throw new SkillError('refused', `${path} is not among the files that this skill may ${side}.`);
  }

  async function* list(): AsyncGenerator<ListedFile> {
    const { read, closed } = await realBoundary(boundary);
    const roots = [...new Set(read)].filter(
      (root) =>
        !within(
          read.filter((other) => other !== root),
          root,
        ),
    );
    let seen = 0;
    for (const root of roots) {
      const folders = [root];
      for (let folder = folders.pop(); folder; folder = folders.pop()) {
        for await (const entry of await opendir(folder).catch(() => [])) {
          if (++seen > MAX_LISTED_ENTRIES) {
            throw new SkillError(
              'invalid',
              `There are more than ${MAX_LISTED_ENTRIES} files to search. Give the whole path.`,
            );
          }
          const path = join(folder, entry.name);
          if (/^(\.|node_modules$)/.test(entry.name) || within(closed, path)) continue;
          if (entry.isDirectory()) folders.push(path);
          else if (entry.isFile()) yield { path, name: root === read[0] ? relative(root, path) : path };
        }
      }
    }
  }

  async function search(name: string): Promise<string> {
    const fold = (text: string) => text.normalize().toLowerCase();
    const matches: ListedFile[] = [];
    if (name === basename(name))
      for await (const file of list()) if (fold(basename(file.path)) === fold(name)) matches.push(file);
    const [first, second] = matches;
    if (!first) throw new SkillError('not_found', `There is no file ${name}.`);
    if (!second) return (await find(first.path, 'read')).path;
    const names = matches.map((file) => file.name).sort();
    throw new SkillError(
      'invalid',
      `${names.length} files are called ${name}, such as ${names.slice(0, MAX_NAMED_MATCHES).join(', ')}. Say which.`,
    );
  }

  return {
    list,
    roots: async () => (await realBoundary(boundary)).read,
    async resolve(path) {
      const place = await find(path, 'read');
      return place.exists ? place.path : search(path);
    },
    async writable(path) {
      const place = await find(path, 'write');
      if (place.dangles) throw new SkillError('refused', `${path} goes through a link that leads nowhere.`);
      return place.path;
    },
  };
}

interface Place {
  path: string;
  exists: boolean;
  /** Writing here would follow a link to wherever it points. */
  dangles: boolean;
}

/** Resolves links as far as the path exists. */
async function locate(path: string): Promise<Place> {
  try {
    return { path: await realpath(path), exists: true, dangles: false };
  } catch (error) {
    if (codesOf(error).length === 0 || dirname(path) === path) throw error;
    const parent = await locate(dirname(path));
    const isLink = (await lstat(path).catch(() => undefined))?.isSymbolicLink() ?? false;
    return { path: join(parent.path, basename(path)), exists: false, dangles: parent.dangles || isLink };
  }
}

export function within(folders: string[], path: string): boolean {
  return folders.some((folder) => {
    const rest = relative(folder, path);
    return rest.split(sep)[0] !== '..' && !isAbsolute(rest);
  });
}
