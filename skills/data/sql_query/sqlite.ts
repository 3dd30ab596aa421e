import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { SkillError, type Table } from 'skillbot';
import { MAX_RESULT_BYTES, onlyReads, type Query, tooLarge, tooSlow, unknownTable } from './query.ts';
import { type Answer, answer, type Job } from './sqlite-process.ts';
import { checkedStatement } from './sqlite-statement.ts';

// A second thread keeps the time, so that the query ends even if the bot is killed meanwhile.
const PROGRAM = `
  const job = JSON.parse(require('node:fs').readFileSync(0, 'utf8'));
  const alarm = 'setTimeout(() => process.kill(process.pid, "SIGALRM"), ' + job.timeoutMs + ')';
  new (require('node:worker_threads').Worker)(alarm, { eval: true }).unref();
  process.stdout.write(JSON.stringify((${answer})(require(process.argv[1]), job)));`;

/** In a process of its own: libsql is synchronous, and a thread cannot be stopped while it is in native code. */
export async function querySqlite(path: string, query: Query): Promise<Table> {
  const { params, rows, timeoutMs, signal } = query;
  const uri = `${pathToFileURL(path)}?mode=ro`;
  const job: Job = { uri, sql: checkedStatement(query), params, rows, timeoutMs, bytes: MAX_RESULT_BYTES };
  const child = spawn(process.execPath, ['-e', PROGRAM, createRequire(import.meta.url).resolve('libsql')], {
    env: {},
    stdio: ['pipe', 'pipe', 'ignore'],
    signal,
    killSignal: 'SIGKILL',
  });
  child.stdin.on('error', () => {}).end(JSON.stringify(job));
  const [output] = await Promise.all([text(child.stdout), once(child, 'close')]);
  if (child.signalCode === 'SIGALRM') throw tooSlow(query);
  if (child.exitCode !== 0) {
    throw new SkillError('error', 'SQLite broke off, perhaps at text that is not UTF-8, which hex() can show.');
  }

  const answered: Answer = JSON.parse(output);
  if (answered.kind === 'table') return answered.table;
  if (answered.kind === 'too large') throw tooLarge();
  const { message, tables } = answered;
  if (message.startsWith('no such table')) throw unknownTable(message, tables);
  if (message.includes('readonly database')) throw onlyReads(`the database refused (${message})`);
  throw new SkillError(/locked|not a database|unable to open/i.test(message) ? 'unavailable' : 'invalid', message);
}
