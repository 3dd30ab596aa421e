import type Libsql from 'libsql';
import type { Table } from 'skillbot';
import type { Value } from './query.ts';

export interface Job {
  /** With `mode=ro`: libsql ignores its own `readonly` option. */
  uri: string;
  sql: string;
  params: Value[];
  rows: number;
  bytes: number;
  timeoutMs: number;
}

export type Answer =
  { kind: 'table'; table: Table } | { kind: 'too large' } | { kind: 'error'; message: string; tables: string[] };

/** Runs in a process of its own, which is given this function's text. It can use nothing else from any file. */
export function answer(Database: typeof Libsql, job: Job): Answer {
  const plain = (value: unknown): Value => {
    if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : `${value}`;
    if (typeof value === 'number') return Number.isFinite(value) ? value : `${value}`;
    if (value instanceof Uint8Array) return `\\x${Buffer.from(value.subarray(0, job.bytes)).toString('hex')}`;
    return typeof value === 'string' ? value : null;
  };
  // libsql binds every number as a float, and aborts on a boolean.
  const bound = job.params.map((value) =>
    typeof value === 'boolean' || (typeof value === 'number' && Number.isSafeInteger(value)) ? BigInt(value) : value,
  );

  let tables: string[] = [];
  try {
    const database = new Database(job.uri, { timeout: job.timeoutMs });
    database.exec('PRAGMA query_only = 1; PRAGMA hard_heap_limit = 256000000');
    const names =
      "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY 1";
    tables = database.prepare(names).raw().all().map(String);
    const statement = database.prepare(job.sql);
    // A statement that gives no columns is a write. Running it gets the database's own refusal.
    if (!statement.reader) statement.run(bound);
    const table: Table = { columns: statement.columns().map(({ name }) => name), rows: [] };
    let bytes = 0;
    for (const row of statement.raw().safeIntegers().iterate(bound)) {
      const values = [row].flat().map(plain);
      bytes += Buffer.byteLength(values.join());
      if (bytes > job.bytes) return { kind: 'too large' };
      if (table.rows.push(values) === job.rows) break;
    }
    return { kind: 'table', table };
  } catch (error) {
    return { kind: 'error', message: error instanceof Error ? error.message : `${error}`, tables };
  }
}
