import { z } from 'zod';
import { isObject } from '../base/json.ts';
import { Corrupt, problemIn } from '../storage/records.ts';
import type { Expiry, Store, Write } from '../storage/store.ts';
import type { Definition, Durable } from './record.ts';

// A record is one row while it is small. Past that size its parts (each field, step and question) move to rows of
// their own, which are written again only when that part changes. So no write costs more than the head and the change.

const MAX_HEAD_LENGTH = 8192;
/** A shorter part is hardly longer than the reference to it. */
const MIN_ROW_LENGTH = 200;

/** By the name of the part, the rows beside the head. A row never changes, so a reader sees one version whole. */
export type Rows = Map<string, { id: string; value: unknown }>;

/** A record that could not be read back is never written. */
export class InvalidRecord extends Error {}

const rowKey = (key: string, id: string) => `${key}:${id}`;

function validate(value: unknown, schema: z.ZodType, name: string): void {
  if (!z.validate(schema, value))
    throw new InvalidRecord(`${name} would not be valid (${problemIn(schema.safeParse(value).error)})`);
}

interface Version {
  key: string;
  /** The one that is replaced. */
  version: number;
  rows: Rows;
}

/** The head's text, and the writes that bring the other rows in line with the request. */
export function toRows(
  base: Version,
  request: Durable,
  { schema, schemaOf }: Pick<Definition<Durable, never>, 'schema' | 'schemaOf'>,
) {
  const { key, version } = base;
  const rows: Rows = new Map();
  const writes: (Write | Expiry)[] = [];
  const whole = base.rows.size === 0 ? JSON.stringify(request) : undefined;
  if (whole && whole.length <= MAX_HEAD_LENGTH) {
    validate(request, schema, 'The record');
    return { head: whole, rows, writes };
  }

  const { steps, questions, ...fields } = request;
  const partsOf = (group: object, field?: string) =>
    Object.entries(group).flatMap(([label, value]) => {
      if (value === undefined) return [];
      const name = field ? `${field}/${label}` : label;
      const row = base.rows.get(name);
      if (row && row.value === value) rows.set(name, row);
      else validate(value, schemaOf(field ?? label), name);
      return { label, name, value, json: rows.has(name) ? 'null' : JSON.stringify(value) };
    });
  const groups = [partsOf(fields), partsOf(steps, 'steps'), partsOf(questions, 'questions')] as const;

  const parts = groups.flat();
  if (parts.reduce((length, { json }) => length + json.length, 0) > MAX_HEAD_LENGTH) {
    for (const part of parts.filter(({ json, value }) => json.length >= MIN_ROW_LENGTH && typeof value === 'object')) {
      const id = `${version}.${writes.length}`;
      rows.set(part.name, { id, value: part.value });
      writes.push({ key: rowKey(key, id), version: 0, value: part.json });
      part.json = 'null';
    }
  }
  for (const [name, row] of base.rows) if (rows.get(name) !== row) writes.push({ key: rowKey(key, row.id), ttlMs: 0 });

  const pairs = (group: (typeof groups)[0]) => group.map(({ label, json }) => `${JSON.stringify(label)}:${json}`);
  const ids = JSON.stringify(Object.fromEntries([...rows].map(([name, { id }]) => [name, id])));
  const lists = `"steps":{${pairs(groups[1])}},"questions":[${groups[2].map(({ json }) => json)}]`;
  return { head: `{${pairs(groups[0])},${lists}${rows.size > 0 ? `,"rows":${ids}` : ''}}`, rows, writes };
}

/** The rows expire with their head. */
export const expiriesOf = (key: string, rows: Rows, ttlMs: number | undefined): Expiry[] =>
  [...rows.values()].map(({ id }) => ({ key: rowKey(key, id), ttlMs }));

const RowIds = z.record(z.string(), z.string()).default({});

/** For a head that is set aside: its rows are kept for as long as its copy is. */
export const expiriesOfDamaged = (key: string, head: unknown, ttlMs: number): Expiry[] =>
  Object.values(RowIds.catch({}).parse(isObject(head) ? head.rows : undefined)).map((id) => ({
    key: rowKey(key, id),
    ttlMs,
  }));

/** Reads the rows that a head names, other than those that are known, and parses the whole. */
export async function fromRows<R extends Durable>(
  store: Store,
  { key, rows: known }: Omit<Version, 'version'>,
  head: unknown,
  parse: (stored: unknown) => R,
): Promise<{ request: R; rows: Rows }> {
  const ids = Object.entries(RowIds.parse(isObject(head) ? head.rows : undefined));
  // All are filled in before any fault is thrown, so that the most can be salvaged.
  const results = await Promise.allSettled(
    ids.map(async ([name, id]) => {
      const row = known.get(name);
      const text = row?.id === id ? undefined : (await store.get(rowKey(key, id)))?.value;
      if (row?.id !== id && text === undefined) throw new Corrupt(`its part ${name} is missing`);
      const [holder, label] = placeOf(head, name);
      holder[label] = text === undefined ? row?.value : JSON.parse(text);
    }),
  );
  for (const result of results) if (result.status === 'rejected') throw result.reason;
  const request = parse(head);
  const valueAt = (name: string) => Reflect.get(...placeOf(request, name));
  return { request, rows: new Map(ids.map(([name, id]) => [name, { id, value: valueAt(name) }])) };
}

function placeOf(record: unknown, name: string): [holder: Record<string, unknown>, label: string] {
  const [, field, label = name] = /^(steps|questions)\/(.*)$/s.exec(name) ?? [];
  return [Object(field ? Object(record)[field] : record), label];
}
