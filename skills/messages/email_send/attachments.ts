import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { type Attachment, type Files, SkillError } from 'skillbot';

/** Encoded, this stays well under the 25 MB that many mail servers take. */
const MAX_TOTAL_MIB = 15;

/** Keeps the files' bytes as they are now, so that what was approved is what is sent. */
export async function freeze(names: string[], files: Files): Promise<Attachment[]> {
  const frozen: Attachment[] = [];
  let total = 0;
  for (const name of new Set(names)) {
    const path = await files.resolve(name);
    const found = await stat(path);
    if (!found.isFile()) throw new SkillError('invalid', `${name} is not a file.`);
    total += found.size;
    if (total > MAX_TOTAL_MIB * 2 ** 20)
      throw new SkillError('invalid', `With ${name}, the attachments have more than ${MAX_TOTAL_MIB} MiB.`);
    frozen.push(await files.attach(basename(name).replace(/\p{Cc}/gu, '_'), await readFile(path)));
  }
  return frozen;
}
