import { createHash } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { z } from 'skillbot';

const DAY_MS = 86_400_000;
const KEPT_DAYS = 90;

const Row = z.object({ vector: z.string(), day: z.number() }).optional();
const keyOf = (encoder: string, text: string) => createHash('sha256').update(`${encoder}\n${text}`).digest('base64');

/** Vectors on disk, so that a restart need not make them again. It holds no text and no name, only digests. */
export class VectorStore {
  readonly #select;
  readonly #insert;
  readonly #today: number;

  /** A damaged file is replaced. */
  static open(folder: string, now: number): VectorStore {
    try {
      return new VectorStore(folder, now);
    } catch {
      rmSync(folder, { recursive: true, force: true });
      return new VectorStore(folder, now);
    }
  }

  private constructor(folder: string, now: number) {
    this.#today = Math.floor(now / DAY_MS);
    mkdirSync(folder, { recursive: true });
    const db = new Database(join(folder, 'vectors.db'));
    db.exec(`PRAGMA busy_timeout = 1000; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
      CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, day INTEGER NOT NULL, vector TEXT NOT NULL);
      CREATE INDEX IF NOT EXISTS by_day ON vectors (day);
      DELETE FROM vectors WHERE rowid IN (SELECT rowid FROM vectors WHERE day < ${this.#today - KEPT_DAYS} LIMIT 5000)`);
    this.#select = db.prepare('SELECT vector, day FROM vectors WHERE key = ?');
    this.#insert = db.prepare('INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)');
  }

  /** Empty for a text that the encoder does not read, and undefined for one that it has not seen. */
  get(encoder: string, text: string): Int8Array | undefined {
    const row = Row.parse(this.#select.get([keyOf(encoder, text)]));
    if (!row) return undefined;
    const vector = new Int8Array(Buffer.from(row.vector, 'base64'));
    if (row.day < this.#today - KEPT_DAYS / 3) this.set(encoder, text, vector);
    return vector;
  }

  set(encoder: string, text: string, vector: Int8Array): void {
    this.#insert.run([keyOf(encoder, text), this.#today, Buffer.from(vector).toString('base64')]);
  }
}
