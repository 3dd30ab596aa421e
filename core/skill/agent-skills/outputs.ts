import { hash } from 'node:crypto';
import { lstat, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { Attachment, MAX_ATTACHMENT_BYTES } from '../../base/content.ts';
import type { SkillContext } from '../define.ts';
import { isGenerated } from '../skill.ts';

/** Enough for an unpacked office document. */
const MAX_FILES = 100;

/** The files that a script made or changed in its working folder, and the paths of those that could not be kept. */
export const Outputs = z.object({
  made: z.array(z.object({ path: z.string(), file: Attachment })),
  lost: z.array(z.string()),
});
type Outputs = z.infer<typeof Outputs>;

/** Links are not followed, since a script could point one at any file of this machine. */
async function pathsIn(folder: string, prefix = ''): Promise<string[]> {
  const entries = (await readdir(join(folder, prefix), { withFileTypes: true })).filter(
    ({ name }) => !isGenerated(name),
  );
  const paths = entries.map((entry) => {
    const path = join(prefix, entry.name);
    return entry.isDirectory() ? pathsIn(folder, path) : entry.isFile() ? [path] : [];
  });
  return (await Promise.all(paths)).flat();
}

/** Puts what the sub-agent's earlier scripts made into the folder. Resolves to the digest of each file there. */
export async function restoreOutputs(folder: string, { results, files }: SkillContext): Promise<Map<string, string>> {
  for (const { path, file } of Object.values(results).flatMap((data) => Outputs.safeParse(data).data?.made ?? [])) {
    // A step of another skill may have a result of this shape too.
    const target = join(folder, join('/', path));
    await mkdir(dirname(target), { recursive: true });
    await writeFile(target, await files.bytesOf(file));
  }
  const digests = (await pathsIn(folder)).map(
    async (path) => [path, hash('sha256', await readFile(join(folder, path)))] as const,
  );
  return new Map(await Promise.all(digests));
}

export async function collectOutputs(
  folder: string,
  before: Map<string, string>,
  { files }: SkillContext,
): Promise<Outputs> {
  const outputs: Outputs = { made: [], lost: [] };
  for (const path of await pathsIn(folder)) {
    const found = await lstat(join(folder, path));
    const bytes = found.isFile() && found.size <= MAX_ATTACHMENT_BYTES ? await readFile(join(folder, path)) : undefined;
    if (bytes && before.get(path) === hash('sha256', bytes)) continue;
    const file =
      bytes && outputs.made.length < MAX_FILES && (await files.attach(basename(path), bytes).catch(() => undefined));
    if (file) outputs.made.push({ path, file });
    else outputs.lost.push(path);
  }
  return outputs;
}
