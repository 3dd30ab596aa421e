import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import Database from 'libsql';
import PQueue from 'p-queue';
import { z } from 'zod';
import { ConfigError, codesOf, reasonOf } from '../base/errors.ts';
import { batched } from './batch.ts';
import type { Commit, Expiry, Job, Queue, Store, Write } from './store.ts';

/** More records are purged than written, so the file does not outgrow its retention. */
const PURGED_PER_BATCH = 16;
/** A full disk often has room for one more small write, where a request would not fit. */
const PROBE_BYTES = 32_768;

// FULL, because "started" must be on the disk before the effect, also across a power cut.
const SCHEMA = `
  PRAGMA synchronous = FULL;
  PRAGMA cache_size = -16000;
  PRAGMA wal_autocheckpoint = 4000;
  CREATE TABLE IF NOT EXISTS records (
    key TEXT PRIMARY KEY, version INTEGER NOT NULL, expires REAL, listing TEXT NOT NULL, value TEXT NOT NULL);
  CREATE INDEX IF NOT EXISTS records_by_expiry ON records (expires) WHERE expires IS NOT NULL;
  CREATE TABLE IF NOT EXISTS entries (name TEXT, at REAL, key TEXT, PRIMARY KEY (name, at, key)) WITHOUT ROWID;`;

const RecordRow = z.tuple([z.number(), z.string()]).optional();
/** A record lists its places in the indexes, so that a write touches only those that change. */
interface Head {
  version: number;
  listing: [index: string, at: number][];
}
const ABSENT: Head = { version: 0, listing: [] };
const placesOnlyIn = (head: Head, other: Head) =>
  head.listing.filter(([name, at]) => !other.listing.some((place) => place[0] === name && place[1] === at));

const HeadsRow = z.tuple([z.string()]).transform(([json]): [string, Head][] => JSON.parse(json));
const KeysRow = z.tuple([z.string()]).transform(([json]): string[] => JSON.parse(json));
const CountRow = z.tuple([z.number()]);

/** The embedded store: one SQLite file, which the processes of one machine can share. */
export function openSqlite(file: string, journal: 'WAL' | 'DELETE' = 'WAL'): Store {
  const db = new Database(file);
  try {
    db.exec(`PRAGMA busy_timeout = 5000; PRAGMA journal_mode = ${journal}; ${SCHEMA}`);
  } catch (error) {
    throw explained(error, file);
  }
  // Lists come as one JSON value: the driver takes many times longer over rows.
  const query = (sql: string) => db.prepare(sql).raw();
  const select = query('SELECT version, value FROM records WHERE key = ? AND (expires IS NULL OR expires > ?)');
  const heads = query(`SELECT json_group_array(
      json_array(key, json_object('version', iif(expires <= ?, 0, version), 'listing', json(listing))))
    FROM records WHERE key IN (SELECT value FROM json_each(?))`);
  const between = 'FROM entries WHERE name = ? AND at BETWEEN ? AND ?';
  const count = query(`SELECT count(*) ${between}`);
  const scan = (order: 'ASC' | 'DESC') =>
    query(`SELECT json_group_array(key) FROM (SELECT key ${between} ORDER BY at ${order}, key ${order} LIMIT ?)`);
  const [forwards, backwards] = [scan('ASC'), scan('DESC')];
  const expired = query('SELECT json_group_array(key) FROM (SELECT key FROM records WHERE expires <= ? LIMIT ?)');
  const upsert = db.prepare(`INSERT INTO records VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
    SET version = excluded.version, expires = excluded.expires, listing = excluded.listing, value = excluded.value`);
  const expire = db.prepare('UPDATE records SET expires = ? WHERE key = ?');
  const remove = db.prepare('DELETE FROM records WHERE key = ?');
  const list = db.prepare('INSERT INTO entries VALUES (?, ?, ?)');
  const unlist = db.prepare('DELETE FROM entries WHERE name = ? AND at = ? AND key = ?');
  const queues = new Map<string, Queue>();

  let isClosed = false;
  /** The driver aborts the whole process if it is used after `close`. */
  const whileOpen =
    <Args extends unknown[], T>(work: (...args: Args) => T) =>
    async (...args: Args): Promise<T> => {
      if (isClosed) throw new Error('The store is closed.');
      return work(...args);
    };

  function applyAll(commits: Commit[]): boolean[] {
    const now = Date.now();
    // The driver replaces half of a surrogate pair in a bound value, and JSON does not.
    const written = commits.flat().map(({ key }) => key.toWellFormed());
    const purged = KeysRow.parse(expired.get(now, PURGED_PER_BATCH + written.length));
    const stored = new Map(HeadsRow.parse(heads.get(now, JSON.stringify([...purged, ...written]))));
    const latest = new Map<string, Head>();
    const headOf = (key: string) => latest.get(key.toWellFormed()) ?? stored.get(key.toWellFormed()) ?? ABSENT;

    function put(write: Write | Expiry): void {
      const [key, ttlMs] = [write.key.toWellFormed(), write.ttlMs];
      const expires = ttlMs === undefined ? null : now + ttlMs;
      if ('value' in write) {
        const head = { version: write.version + 1, listing: [...(write.indexes ?? [])] };
        upsert.run([key, head.version, expires, JSON.stringify(head.listing), write.value]);
        latest.set(key, head);
      } else if (ttlMs === 0) {
        remove.run(key);
        latest.set(key, ABSENT);
      } else expire.run(expires, key);
    }
    for (const key of purged) put({ key, ttlMs: 0 });
    const applied = commits.map((writes) => {
      const isCurrent = writes.every((write) => !('value' in write) || write.version === headOf(write.key).version);
      if (isCurrent) writes.forEach(put);
      return isCurrent;
    });

    for (const [key, after] of latest) {
      const before = stored.get(key) ?? ABSENT;
      for (const [name, at] of placesOnlyIn(before, after)) unlist.run([name, at, key]);
      for (const [name, at] of placesOnlyIn(after, before)) list.run([name, at, key]);
    }
    return applied;
  }

  /** Not the driver's own, which reports a failed rollback in place of the error that ended the transaction. */
  function transact<T>(work: () => T): T {
    try {
      db.exec('BEGIN IMMEDIATE');
      const result = work();
      db.exec('COMMIT');
      return result;
    } catch (error) {
      if (db.inTransaction) db.exec('ROLLBACK');
      throw explained(error, file);
    }
  }

  return {
    get: whileOpen((key) => {
      const row = RecordRow.parse(select.get(key, Date.now()));
      return row && { version: row[0], value: row[1] };
    }),
    commit: batched(whileOpen((commits) => transact(() => applyAll(commits)))),
    checkWritable: whileOpen(() => {
      transact(() => upsert.run('probe', 1, null, '[]', randomBytes(PROBE_BYTES).toString('hex')));
    }),
    count: whileOpen(
      (index, { from = -Number.MAX_VALUE, to = Number.MAX_VALUE } = {}) =>
        CountRow.parse(count.get(index, from, to))[0],
    ),
    range: whileOpen((index, { from = -Number.MAX_VALUE, to = Number.MAX_VALUE, limit = -1, latestFirst } = {}) =>
      KeysRow.parse((latestFirst ? backwards : forwards).get(index, from, to, limit)),
    ),
    queue(name) {
      const queue = queues.get(name) ?? memoryQueue();
      queues.set(name, queue);
      return queue;
    },
    async close() {
      if (!isClosed) db.close();
      isClosed = true;
    },
  };
}

function explained(error: unknown, file: string): unknown {
  const [code = ''] = codesOf(error);
  const problem = (cause: string, fix: string) =>
    new ConfigError(`The store cannot be written, because ${cause} (${reasonOf(error)}). ${fix}.`);
  if (/^SQLITE_(FULL|IOERR)/.test(code))
    return problem(`the disk of ${file} is full${code === 'SQLITE_FULL' ? '' : ' or failing'}`, 'Make room on it');
  return /^SQLITE_READONLY/.test(code) ? problem(`${file} is read-only`, 'Let the bot write to its folder') : error;
}

/** The store as it stands at one moment, while others may go on writing. Throws for a file that is not a store. */
export function copySqlite(from: string, to: string): void {
  const db = new Database(from);
  try {
    db.exec('PRAGMA busy_timeout = 5000; SELECT 1 FROM records LIMIT 1');
    writeFileSync(to, '', { mode: 0o600, flag: 'wx' });
    db.prepare('VACUUM INTO ?').run(to);
  } finally {
    db.close();
  }
}

/** A lost job is harmless, so jobs are not worth a write to the disk. */
function memoryQueue(): Queue {
  const jobs = new PQueue({ autoStart: false });
  const known = new Set<string>();
  let handler: (key: string) => Promise<void>;
  return {
    async add({ id, key, urgent }: Job) {
      if (known.has(id)) return;
      known.add(id);
      void jobs.add(() => handler(key).finally(() => known.delete(id)), { priority: urgent ? 1 : 0 });
    },
    work(concurrency, handle) {
      handler = handle;
      jobs.concurrency = concurrency;
      jobs.start();
      return () => {
        jobs.pause();
        return jobs.onPendingZero();
      };
    },
  };
}
