import { chmod, chown, open, stat, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { librariesOf, quoteMasks, type SkillContext, SkillError, type Table } from 'skillbot';
import { MAX_RESULT_BYTES, onlyReads, type Query, tooLarge, tooSlow, unknownTable } from './query.ts';
import { type Answer, answer, type Job } from './sqlite-process.ts';
import { checkedStatement } from './sqlite-statement.ts';

const WAL_FLAG_AT = 18;

// A second thread keeps the time, so that the query ends even if the bot is killed meanwhile.
const PROGRAM = `
  const job = JSON.parse(require('node:fs').readFileSync(0, 'utf8'));
  const alarm = 'setTimeout(() => process.kill(process.pid, "SIGALRM"), ' + job.timeoutMs + ')';
  new (require('node:worker_threads').Worker)(alarm, { eval: true }).unref();
  process.stdout.write(JSON.stringify((${answer})(require(process.argv[1]), job)));`;

/** In a process of its own: libsql is synchronous, and a thread cannot be stopped while it is in native code. */
export async function querySqlite(path: string, query: Query, exec: SkillContext['exec']): Promise<Table> {
  const { params, rows, timeoutMs } = query;
  const uri = `${pathToFileURL(path)}?mode=ro`;
  const job: Job = { uri, sql: checkedStatement(query), params, rows, timeoutMs, bytes: MAX_RESULT_BYTES };
  const library = createRequire(import.meta.url).resolve('libsql');
  const read = [...librariesOf([library]), ...(await journalsOf(path))];
  // JSON can take six bytes for one.
  const options = { input: JSON.stringify(job), read, maxOutputBytes: 8 * MAX_RESULT_BYTES };
  const deadline = performance.now() + timeoutMs;
  const ended = await exec([process.execPath, '-e', PROGRAM, library], options).catch((error) =>
    error instanceof SkillError && error.kind === 'unknown' ? undefined : Promise.reject(error),
  );

  if (!ended && performance.now() >= deadline) throw tooSlow(query);
  if (ended?.exit_code !== 0) {
    throw new SkillError('error', 'SQLite broke off, perhaps at text that is not UTF-8, which hex() can show.');
  }

  const answered: Answer = JSON.parse(quoteMasks(ended.stdout));
  if (answered.kind === 'table') return answered.table;
  if (answered.kind === 'too large') throw tooLarge();
  const { message, tables } = answered;
  if (message.startsWith('no such table')) throw unknownTable(message, tables);
  if (message.includes('readonly database')) throw onlyReads(`the database refused (${message})`);
  throw new SkillError(/locked|not a database|unable to open/i.test(message) ? 'unavailable' : 'invalid', message);
}

/** The files beside a database that hold its latest changes. A reader in WAL mode makes them, which a sandbox cannot. */
async function journalsOf(path: string): Promise<string[]> {
  const [log, index] = [`${path}-wal`, `${path}-shm`];
  const file = await open(path);
  const { buffer: header } = await file.read(Buffer.alloc(WAL_FLAG_AT + 1)).finally(() => file.close());
  const { mode, uid, gid } = await stat(path);
  for (const name of header[WAL_FLAG_AT] === 2 ? [log, index] : []) {
    // As SQLite makes them, so that the database's own program can still write. They may well exist.
    await writeFile(name, '', { flag: 'wx' })
      .then(() => chmod(name, mode))
      .then(() => chown(name, uid, gid))
      .catch(() => {});
  }
  return [log, index, `${path}-journal`];
}
