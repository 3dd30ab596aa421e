import { createHash } from 'node:crypto';
import { access, constants, lstat, readFile } from 'node:fs/promises';
import { SkillError, z } from 'skillbot';

export const MAX_BYTES = 2 * 2 ** 20;

/** A file as it is at one moment. */
export interface Snapshot {
  bytes: Buffer;
  digest: string;
  mode: number;
  uid: number;
  gid: number;
}

export const codeOf = (error: unknown) => z.object({ code: z.string() }).safeParse(error).data?.code;

/** Undefined if there is no such file yet. `name` is what the person called it. */
export async function snapshotOf(real: string, name: string): Promise<Snapshot | undefined> {
  try {
    const found = await lstat(real);
    if (!found.isFile()) throw new SkillError('refused', `${name} is not a file.`);
    if (found.size > MAX_BYTES) throw tooLarge(name);
    // A rename would replace even a read-only file.
    await access(real, constants.W_OK);
    const bytes = await readFile(real, { flag: constants.O_RDONLY | constants.O_NOFOLLOW });
    const digest = createHash('sha256').update(bytes).digest('hex');
    return { bytes, digest, mode: found.mode & 0o777, uid: found.uid, gid: found.gid };
  } catch (error) {
    const code = codeOf(error);
    if (code === 'ENOENT') return undefined;
    if (code === 'ENOTDIR') throw new SkillError('invalid', `A part of ${name} is a file, not a folder.`);
    throw code === 'EACCES' ? new SkillError('permission', `The system does not let me change ${name}.`) : error;
  }
}

export const tooLarge = (name: string) =>
  new SkillError('refused', `${name} is too large: I write files of up to ${MAX_BYTES / 2 ** 20} MiB.`);
