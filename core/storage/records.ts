import { z } from 'zod';
import { ConfigError, reasonOf } from '../base/errors.ts';
import type { Commit, Store } from './store.ts';

/** Raise this, with a migration, whenever anything stored would read differently. */
export const FORMAT = 2;

export const KEPT_MS = 30 * 86_400_000;
/** What is left under the key of a record that was set aside. The key stays taken, so that nothing runs again. */
const VACANT = '';

export const vacate = (key: string, version: number): Commit => [{ key, version, value: VACANT, ttlMs: KEPT_MS }];

export const UNREADABLE = { all: 'unreadable', untold: 'unreadable-untold' };
/** A record that could not be read, as it was found. */
export const Unreadable = z.object({ key: z.string(), reason: z.string(), text: z.string(), at: z.number() });

/** A record that is valid by itself, and does not fit the others. */
export class Corrupt extends Error {}

function checkFormat(format: number, what: string): void {
  if (format <= FORMAT) return;
  throw new ConfigError(
    `${what} is from a newer Skillbot (format ${format}; this one reads ${FORMAT}). Upgrade this process.`,
  );
}

export const problemIn = (error: unknown) =>
  error instanceof z.ZodError ? `${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}` : reasonOf(error);

/**
 * Reads and validates one record. One that does not fit is set aside, so that it holds up nothing else, and counts as
 * absent unless `salvage` gives something to put in its place.
 */
export async function readRecord<T>(
  store: Store,
  key: string,
  schema: { parse(value: unknown): T | Promise<T> },
  salvage?: (value: unknown, version: number) => Commit,
): Promise<{ version: number; value: T | undefined }> {
  const { version = 0, value: text = VACANT } = (await store.get(key)) ?? {};
  if (text === VACANT) return { version, value: undefined };
  let value: unknown;
  try {
    value = JSON.parse(text);
    const { format } = Object(value);
    if (typeof format === 'number') checkFormat(format, key === 'label' ? 'The store' : `Record ${key}`);
    return { version, value: await schema.parse(value) };
  } catch (error) {
    if (!(error instanceof z.ZodError || error instanceof SyntaxError || error instanceof Corrupt)) throw error;
    const at = Date.now();
    const copy = JSON.stringify({ key, reason: problemIn(error), text, at });
    const indexes = new Map(Object.values(UNREADABLE).map((index) => [index, at]));
    await store.commit([
      { key: `unreadable:${key}:${at}`, version: 0, value: copy, indexes },
      ...(salvage?.(value, version) ?? vacate(key, version)),
    ]);
    return readRecord(store, key, schema, salvage);
  }
}

/** The records under these keys that exist and can be read. */
export async function readRecords<T>(store: Store, keys: string[], schema: z.ZodType<T>) {
  const found = await Promise.all(keys.map(async (key) => ({ key, ...(await readRecord(store, key, schema)) })));
  return found.flatMap(({ value, ...rest }) => (value === undefined ? [] : { ...rest, value }));
}

/** Hands over each record that was set aside since the last call, and marks it as told once that has worked. */
export async function reportUnreadable(store: Store, tell: (news: string) => Promise<void>): Promise<void> {
  for (const { key, version, value } of await readRecords(store, await store.range(UNREADABLE.untold), Unreadable)) {
    await tell(`The record ${value.key} could not be read (${value.reason}). I set it aside as ${key}.`);
    const indexes = new Map([[UNREADABLE.all, value.at]]);
    // The audit record is kept for good, and so is a damaged entry of it.
    const ttlMs = value.key.startsWith('audit:') ? undefined : KEPT_MS;
    await store.commit([{ key, version, value: JSON.stringify(value), indexes, ttlMs }]);
  }
}
