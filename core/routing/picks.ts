import { z } from 'zod';
import { digest } from '../base/json.ts';
import { readRecords } from '../storage/records.ts';
import type { Store } from '../storage/store.ts';

const INDEX = 'picks';

/** A message, and the skill that its sender chose for it. It teaches nothing until an admin accepts it. */
const Pick = z.object({
  format: z.literal(1),
  id: z.string(),
  text: z.string(),
  skill: z.string(),
  user: z.string(),
  at: z.number(),
});
type Pick = z.infer<typeof Pick>;

const idOf = (text: string) => digest(text).slice(0, 8);
const keyOf = (text: string) => `pick:${idOf(text)}`;

/** Replaces an earlier pick for the same words. */
export async function recordPick(store: Store, fields: Omit<Pick, 'format' | 'id'>): Promise<void> {
  const pick: Pick = { format: 1, id: idOf(fields.text), ...fields };
  const key = keyOf(pick.text);
  const version = (await store.get(key))?.version ?? 0;
  await store.commit([{ key, version, value: JSON.stringify(pick), indexes: new Map([[INDEX, pick.at]]) }]);
}

export async function listPicks(store: Store): Promise<Pick[]> {
  return (await readRecords(store, await store.range(INDEX), Pick)).map(({ value }) => value);
}

export const dropPicks = (store: Store, texts: string[]) => forget(store, texts.map(keyOf));

/** Not by a time to live, which the picks of format 1 lack. */
export async function dropPicksBefore(store: Store, time: number): Promise<void> {
  await forget(store, await store.range(INDEX, { to: time }));
}

async function forget(store: Store, keys: string[]): Promise<void> {
  for (const key of keys) {
    const stored = await store.get(key);
    if (stored) await store.commit([{ key, ...stored, ttlMs: 1 }]);
  }
}
