import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import Database from 'libsql';
import { z } from 'zod';
import { digest } from '../../base/json.ts';
import type { OnProgress } from '../../base/progress.ts';
import type { Encoder } from './encoder.ts';

const WORTH_A_BAR = 50;
const Row = z.object({ vector: z.string() }).optional();

/** The vectors of skills' texts, by content. People's messages are not kept. The file can be deleted at any time. */
export class VectorCache {
  readonly #select;
  readonly #insert;

  constructor(folder: string) {
    mkdirSync(folder, { recursive: true });
    const db = new Database(join(folder, 'vectors.db'));
    db.exec('PRAGMA busy_timeout = 5000; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
    db.exec('CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector TEXT NOT NULL)');
    this.#select = db.prepare('SELECT vector FROM vectors WHERE key = ?');
    this.#insert = db.prepare('INSERT OR REPLACE INTO vectors VALUES (?, ?)');
  }

  /** Numbers that take long to work out, and that depend on nothing but `inputs`. */
  remembered(inputs: unknown, compute: () => number[]): number[] {
    const key = digest(inputs);
    const row = Row.parse(this.#select.get(key));
    if (row) return row.vector.split(',').map(Number);
    const numbers = compute();
    this.#insert.run(key, numbers.join());
    return numbers;
  }

  /** A vector for each text that the encoder reads. */
  async encode(encoder: Encoder, texts: string[], onProgress: OnProgress): Promise<Map<string, Float32Array>> {
    const keyOf = (text: string) => digest([encoder.id, text]);
    const vectors = new Map<string, Float32Array>();
    const missing: string[] = [];
    for (const text of new Set(texts.filter(encoder.reads))) {
      const row = Row.parse(this.#select.get(keyOf(text)));
      if (row) vectors.set(text, new Float32Array(new Uint8Array(Buffer.from(row.vector, 'base64')).buffer));
      else missing.push(text);
    }
    for (let start = 0; start < missing.length; start += encoder.batchSize) {
      const batch = missing.slice(start, start + encoder.batchSize);
      for (const [index, vector] of (await encoder.encode(batch)).entries()) {
        const text = batch[index] ?? '';
        vectors.set(text, vector);
        this.#insert.run(keyOf(text), Buffer.from(vector.buffer).toString('base64'));
      }
      const progress = { label: 'Encoding the skills', done: start + batch.length, total: missing.length };
      if (progress.total > WORTH_A_BAR) onProgress(progress);
      // Lets messages be routed by words meanwhile.
      await breathe();
    }
    return vectors;
  }
}
