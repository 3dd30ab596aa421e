import { sep } from 'node:path';

/** The folders that a Node process must be able to read in order to load these modules, for the `read` of `exec`. */
export function librariesOf(modules: string[]): string[] {
  const folder = `${sep}node_modules`;
  return [...new Set(modules.map((path) => path.slice(0, path.indexOf(folder + sep) + folder.length)))];
}
