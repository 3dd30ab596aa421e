import { writeFileSync } from 'node:fs';
import Database from 'libsql';
import PQueue from 'p-queue';
import { z } from 'zod';
import { batched } from './batch.ts';
import type { Bounds, Job, Queue, Store, Stored, Write } from './store.ts';

const PURGE_EVERY_MS = 1000;

// FULL, because "started" must be on the disk before the effect, also across a power cut.
const SCHEMA = `
  PRAGMA synchronous = FULL;
  CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, version INTEGER NOT NULL, value TEXT NOT NULL, expires REAL);
  CREATE INDEX IF NOT EXISTS records_by_expiry ON records (expires) WHERE expires IS NOT NULL;
  CREATE TABLE IF NOT EXISTS entries (key TEXT, name TEXT, at REAL NOT NULL, PRIMARY KEY (key, name)) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS entries_by_time ON entries (name, at, key);`;

const RecordRow = z.object({ version: z.number(), value: z.string() }).optional();
const CountRow = z.object({ count: z.number() });
const KeyRows = z.array(z.object({ key: z.string() }));

/** The embedded store: one SQLite file, which the processes of one machine can share. */
export function openSqlite(file: string, journal: 'WAL' | 'DELETE' = 'WAL'): Store {
  const db = new Database(file);
  db.exec(`PRAGMA busy_timeout = 5000; PRAGMA journal_mode = ${journal}`);
  db.exec(SCHEMA);
  const select = db.prepare('SELECT version, value FROM records WHERE key = ? AND (expires IS NULL OR expires > ?)');
  const upsert = db.prepare('INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)');
  const unlist = db.prepare('DELETE FROM entries WHERE key = ?');
  const list = db.prepare('INSERT INTO entries VALUES (?, ?, ?)');
  const scan = (order: 'ASC' | 'DESC') =>
    db.prepare(
      `SELECT key FROM entries WHERE name = ? AND at BETWEEN ? AND ? ORDER BY at ${order}, key ${order} LIMIT ?`,
    );
  const [forwards, backwards] = [scan('ASC'), scan('DESC')];
  const count = db.prepare('SELECT count(*) AS count FROM entries WHERE name = ? AND at BETWEEN ? AND ?');
  const purges = [
    db.prepare('DELETE FROM entries WHERE key IN (SELECT key FROM records WHERE expires <= ?)'),
    db.prepare('DELETE FROM records WHERE expires <= ?'),
  ];
  const queues = new Map<string, Queue>();
  let purgedAt = 0;

  const read = (key: string): Stored | undefined => RecordRow.parse(select.get(key, Date.now()));

  function apply(writes: Write[]): boolean {
    if (writes.some(({ key, version }) => (read(key)?.version ?? 0) !== version)) return false;
    for (const { key, version, value, indexes = {}, ttlMs } of writes) {
      upsert.run(key, version + 1, value, ttlMs === undefined ? null : Date.now() + ttlMs);
      unlist.run(key);
      for (const [name, at] of Object.entries(indexes)) list.run(key, name, at);
    }
    return true;
  }

  const applyAll = db.transaction((commits: Write[][]) => {
    const now = Date.now();
    if (now - purgedAt > PURGE_EVERY_MS) {
      for (const purge of purges) purge.run(now);
      purgedAt = now;
    }
    return commits.map(apply);
  });

  return {
    get: async (key) => read(key),
    commit: batched(async (commits) => applyAll.immediate(commits)),
    count: async (index, { from = -Number.MAX_VALUE, to = Number.MAX_VALUE } = {}) =>
      CountRow.parse(count.get(index, from, to)).count,
    async range(index, { from = -Number.MAX_VALUE, to = Number.MAX_VALUE, limit = -1, latestFirst }: Bounds = {}) {
      return KeyRows.parse((latestFirst ? backwards : forwards).all(index, from, to, limit)).map((row) => row.key);
    },
    queue(name) {
      const queue = queues.get(name) ?? memoryQueue();
      queues.set(name, queue);
      return queue;
    },
    close: async () => void db.close(),
  };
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
