import type { BigIntStats } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';

/** Package managers link their files on purpose, and these hold no secret. */
const NOT_SEARCHED = /(?:^\/proc|\/(?:node_modules|\.venv))$/;

const statsOf = (path: string) => lstat(path, { bigint: true }).catch(() => undefined);
const idOf = ({ dev, ino }: BigIntStats) => `${dev}:${ino}`;

/** The files at or under these paths that have more than one name. */
async function* linkedFiles(paths: string[], depth: number): AsyncGenerator<{ path: string; stats: BigIntStats }> {
  for (const path of paths.filter((each) => !NOT_SEARCHED.test(each))) {
    const stats = await statsOf(path);
    if (stats?.isFile() && stats.nlink > 1) yield { path, stats };
    const names = stats?.isDirectory() && depth > 0 ? await readdir(path).catch(() => []) : [];
    yield* linkedFiles(
      names.map((name) => join(path, name)),
      depth - 1,
    );
  }
}

/** Whether the file is one of the closed ones under another name. */
export async function isLinkTo(path: string, closed: string[]): Promise<boolean> {
  const own = await statsOf(path);
  if (!own?.isFile() || own.nlink === 1n) return false;
  for await (const { stats } of linkedFiles(closed, Number.POSITIVE_INFINITY))
    if (idOf(stats) === idOf(own)) return true;
  return false;
}

/** The other names that these files have inside the folders, and the files that have a name somewhere else too. */
export async function otherNames(
  files: string[],
  folders: string[],
): Promise<{ found: string[]; elsewhere: string[] }> {
  const wanted = new Map<string, { path: string; names: Set<string>; count: bigint }>();
  // One level down takes in the store.
  for await (const { path, stats } of linkedFiles(files, 1))
    wanted.set(idOf(stats), { path, names: new Set([path]), count: stats.nlink });
  if (wanted.size > 0) {
    for await (const { path, stats } of linkedFiles([...files, ...folders], Number.POSITIVE_INFINITY))
      wanted.get(idOf(stats))?.names.add(path);
  }
  const all = [...wanted.values()];
  return {
    found: all.flatMap(({ names }) => [...names]),
    elsewhere: all.filter(({ names, count }) => names.size < count).map(({ path }) => path),
  };
}
