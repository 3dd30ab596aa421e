import { randomUUID } from 'node:crypto';
import { appendFile, constants, mkdir, open, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import lockfile from 'proper-lockfile';
import { codeOf, type Snapshot } from './snapshot.ts';

/** Outlasts the 10 s after which the lock of a crashed process is stale. */
const LOCK_RETRIES = { retries: 30, minTimeout: 20, maxTimeout: 500 };

/** Hidden, so that neither a search nor a program that loads a whole folder picks it up. */
const beside = (real: string, suffix: string) => join(dirname(real), `.${basename(real)}.${suffix}`);

/** Two cards for one file can be approved at the same moment. The second must see what the first wrote. */
export async function alone<T>(real: string, work: () => Promise<T>): Promise<T> {
  await mkdir(dirname(real), { recursive: true });
  const options = { realpath: false, lockfilePath: beside(real, 'lock'), retries: LOCK_RETRIES };
  // By default a lost lock throws from a timer, which would end the bot.
  const release = await lockfile.lock(real, { ...options, onCompromised: () => {} });
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}

/** Puts the text in place in one step, unless `check` throws just before. Gives the path of the backup. */
export async function replace(real: string, text: string, old: Snapshot | undefined, check: () => Promise<unknown>) {
  const draft = join(dirname(real), `.${randomUUID()}.tmp`);
  let backup: string | undefined;
  try {
    await create(draft, text, old);
    backup = old && (await backUp(real, old));
    await check();
    await rename(draft, real);
    return backup;
  } catch (error) {
    for (const path of [draft, backup]) if (path) await rm(path, { force: true });
    throw error;
  }
}

/** The same for a text that only adds to the old one. In place, or a program that holds the file open would lose its lines. */
export async function extend(real: string, text: string, old: Snapshot | undefined, check: () => Promise<unknown>) {
  const backup = old && (await backUp(real, old));
  try {
    await check();
  } catch (error) {
    if (backup) await rm(backup, { force: true });
    throw error;
  }
  const flag = constants.O_WRONLY | constants.O_APPEND | constants.O_NOFOLLOW;
  await appendFile(real, Buffer.from(text).subarray(old?.bytes.length), { flag, flush: true });
  return backup;
}

async function backUp(real: string, old: Snapshot): Promise<string> {
  for (let number = 1; ; number++) {
    const path = beside(real, `${number}.bak`);
    try {
      await create(path, old.bytes, old);
      return path;
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  }
}

/** `wx` fails on whatever has that name, a link included. */
async function create(path: string, content: string | Buffer, like: Snapshot | undefined): Promise<void> {
  const handle = await open(path, 'wx', like ? 0o600 : 0o666);
  try {
    await handle.writeFile(content);
    if (like) {
      // Only root can give a file away. The group must stay, or the mode would open the file to other people.
      await handle.chown(like.uid, like.gid).catch(() => handle.chown(-1, like.gid));
      await handle.chmod(like.mode);
    }
    await handle.sync();
  } catch (error) {
    await rm(path, { force: true });
    throw error;
  } finally {
    await handle.close();
  }
}
