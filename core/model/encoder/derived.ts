import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../../base/json.ts';

/** The path of a file that `write` makes from one of a model's files, once. It is there whole or not at all. */
export function derivedFrom(
  source: string,
  cacheFolder: string,
  ending: string,
  write: (file: string) => void,
): string {
  const { size, mtimeMs } = statSync(source);
  const file = join(cacheFolder, 'derived', `${digest([source, size, mtimeMs])}.${ending}`);
  if (existsSync(file)) return file;
  const partial = `${file}.${randomUUID()}.part`;
  try {
    mkdirSync(join(cacheFolder, 'derived'), { recursive: true });
    write(partial);
    renameSync(partial, file);
    return file;
  } finally {
    rmSync(partial, { force: true });
  }
}
