import { existsSync, renameSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { ConfigError, reasonOf } from '../../core/base/errors.ts';
import { LABEL, markRestored } from '../../core/storage/label.ts';
import { storeFileIn } from '../../core/storage/open.ts';
import type { Store } from '../../core/storage/store.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';
import { openProject, storeOf } from '../project.ts';

const sqlite = () => import('../../core/storage/sqlite.ts');

export async function backup(target: string, options: GlobalOptions): Promise<Output> {
  const project = await openProject(options);
  if (project.environment.REDIS_URL) throw new ConfigError('The store is Redis. Back it up with: redis-cli --rdb FILE');
  const file = resolve(target);
  if (existsSync(file)) throw new ConfigError(`${file} exists. Choose another name.`);
  await copy(storeFileIn(project.dataFolder), file);
  return { json: { file }, text: `Wrote ${file}.`, exitCode: EXIT.ok };
}

/** Redis is restored by its own means first, and then only marked. */
export async function restore(source: string | undefined, options: GlobalOptions): Promise<Output> {
  const project = await openProject(options);
  if (Boolean(project.environment.REDIS_URL) === Boolean(source)) {
    throw new ConfigError(
      source ? 'The store is Redis. Load its backup, then run this with no file.' : 'Name the backup file.',
    );
  }
  async function mark(store: Store): Promise<void> {
    try {
      if (!(await store.get(LABEL)))
        throw new ConfigError('That store is empty. Redis loads dump.rdb only with --appendonly no.');
      await markRestored(store, Date.now());
    } finally {
      await store.close();
    }
  }
  if (source) {
    const file = storeFileIn(project.dataFolder);
    // SQLite would lay a log that was left behind over the restored file.
    if (existsSync(file) || existsSync(`${file}-wal`))
      throw new ConfigError(`There is a store at ${file}. Stop the bot, and move the data folder aside.`);
    // Marked before it is in place, so that no crash leaves an unmarked copy there.
    const draft = `${file}.restoring`;
    rmSync(draft, { force: true });
    await copy(resolve(source), draft);
    await mark((await sqlite()).openSqlite(draft, 'DELETE'));
    renameSync(draft, file);
  } else {
    await mark(await storeOf(project));
  }
  return {
    json: { restored: true },
    text: 'Restored. No message from before now will be acted on.',
    exitCode: EXIT.ok,
  };
}

async function copy(from: string, to: string): Promise<void> {
  if (!existsSync(from)) throw new ConfigError(`There is no ${from}.`);
  try {
    (await sqlite()).copySqlite(from, to);
  } catch (error) {
    rmSync(to, { force: true });
    throw new ConfigError(`Cannot copy ${from} to ${to}: ${reasonOf(error)}.`);
  }
}
