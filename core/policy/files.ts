import { realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Attachment } from '../content.ts';
import { codesOf } from '../errors.ts';
import { SkillError } from '../skill/result.ts';

export interface Files {
  /**
   * The real path of an attachment, or of an existing file inside the skill's `access.read` folders.
   * A relative path is tried in each folder, then beside the registry.
   */
  resolve(path: string): Promise<string>;
  /** Keeps a file of up to 10 MiB, for a reply's `{ file }`. */
  attach(name: string, content: string | Uint8Array): Promise<Attachment>;
}

export interface FileBoundary {
  /** The registry's folder. */
  home: string;
  roots: string[];
  /** The bot's own files, closed even inside a root. */
  closed: string[];
}

export function guardFiles({ home, roots, closed }: FileBoundary): Pick<Files, 'resolve'> {
  const real = (paths: string[]) => Promise.all(paths.map(async (path) => (await locate(resolve(home, path))).path));
  return {
    async resolve(path) {
      if (path.includes('\0')) throw new SkillError('refused', 'That is not a file name.');
      const [open, shut] = await Promise.all([real(roots), real(closed)]);
      const places = await Promise.all([...open, home].map((base) => locate(resolve(base, path))));
      const allowed = (place: Place) => within(open, place.path) && !within(shut, place.path);
      const found = places.find((place) => place.exists && allowed(place));
      if (found) return found.path;
      // The answer must not tell whether something exists outside the roots.
      if (places[0] && allowed(places[0])) throw new SkillError('not_found', `There is no file ${path}.`);
      throw new SkillError('refused', `${path} is not among the files that this skill may read.`);
    },
  };
}

interface Place {
  path: string;
  exists: boolean;
}

/** Resolves links as far as the path exists. */
async function locate(path: string): Promise<Place> {
  try {
    return { path: await realpath(path), exists: true };
  } catch (error) {
    if (codesOf(error).length === 0 || dirname(path) === path) throw error;
    return { path: join((await locate(dirname(path))).path, basename(path)), exists: false };
  }
}

function within(folders: string[], path: string): boolean {
  return folders.some((folder) => {
    const rest = relative(folder, path);
    return rest.split(sep)[0] !== '..' && !isAbsolute(rest);
  });
}
