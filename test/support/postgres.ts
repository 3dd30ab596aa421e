import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import pg from 'pg';
import { freePort } from '../stand-ins/loopback.ts';
import { certificateIn } from './certificate.ts';
import { postgresFolder } from './prerequisites.ts';

/** PostgreSQL will not run as root. */
function owner() {
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return process.getuid() === 0 ? { uid: id('-u'), gid: id('-g') } : {};
}

/** A real server on loopback, in a temporary folder, that trusts every user. Share one in a file, and `stop` it. */
export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), 'skillbot-postgres-'));
  const options = { ...owner(), cwd: folder, env: { LC_ALL: 'C' } };
  if (options.uid) chownSync(folder, options.uid, options.gid);
  const program = (name) => join(postgresFolder(), name);
  const setUp = ['-D', folder, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-sync'];
  await promisify(execFile)(program('initdb'), setUp, options);

  const { key, cert } = certificateIn(folder, 'database.test');
  chmodSync(key, 0o600);
  if (options.uid) for (const file of [key, cert]) chownSync(file, options.uid, options.gid);

  const port = await freePort();
  const server = spawn(
    program('postgres'),
    ['-D', folder, '-h', '127.0.0.1', '-p', `${port}`, '-k', '', '-F', '-l'],
    options,
  );
  const closed = once(server, 'close');
  const log = [];
  await new Promise((resolve, reject) => {
    createInterface(server.stderr).on('line', (line) => {
      log.push(line);
      if (line.includes('ready to accept connections')) resolve();
    });
    closed.then(() => reject(new Error(`PostgreSQL did not start:\n${log.join('\n')}`)), reject);
  });

  const url = (user) => `postgres://${user}@127.0.0.1:${port}/postgres`;
  const admin = new pg.Client(url('postgres'));
  await admin.connect();
  return {
    folder,
    url,
    /** Runs as the superuser, and gives the rows. */
    sql: async (text) => (await admin.query(text)).rows,
    async stop() {
      await admin.end();
      server.kill('SIGINT');
      await closed;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
