import { stringify } from 'yaml';
import { z } from 'zod';
import type { Labelled, Part, Table } from '../base/content.ts';
import { isObject, type Json, type JsonObject } from '../base/json.ts';
import { labelFor } from '../base/words.ts';
import { inWords } from './heading.ts';

const MAX_DEPTH = 3;
const MAX_FIELDS = 40;
/** A longer list of plain values gets a line for each. */
const MAX_INLINE_LENGTH = 100;

/** A lone key that says nothing about what it holds. */
const ENVELOPE = /^(data|items|results?|values?|rows|records|content|text|output)$/;

const ProcessOutput = z.strictObject({ exit_code: z.number(), stdout: z.string(), stderr: z.string() });
const HttpResponse = z.strictObject({
  status: z.int().min(200).max(299),
  body: z.custom<Json>((body) => body !== undefined),
});

const isPlain = (value: Json) => value === null || typeof value !== 'object';
const isRecord = (value: Json): value is JsonObject => isObject(value);

/** A result that nobody has worded: a record as fields, a list as a table. Only an envelope is left out. */
export function showData(data: Json): Part[] {
  if (data === null) return [];
  if (typeof data !== 'object') return [String(data)];
  if (Array.isArray(data)) return data.length === 0 ? ['Nothing was found.'] : showList(data);
  // A status of 200 says nothing, and a model takes it for good news.
  if ('body' in data && HttpResponse.safeParse(data).success) return showData(data.body ?? null);
  const output = 'exit_code' in data ? ProcessOutput.safeParse(data).data : undefined;
  if (output) return [output.stdout, output.stderr].flatMap((text) => (text.trim() ? { code: text.trimEnd() } : []));
  const [[key, only] = ['', null], another] = Object.entries(data);
  return ENVELOPE.test(key) && !another && !isInline(only) ? showBlock(only) : showRecord(data);
}

function showRecord(record: JsonObject): Part[] {
  const entries = flatten(record);
  const fields = entries.flatMap(([label, value]): Labelled[] =>
    isInline(value) ? [{ label, value: cellOf(value) || 'none' }] : [],
  );
  if (fields.length > MAX_FIELDS) return [{ code: outline(record) }];
  const blocks = entries.flatMap(([label, value]): Part[] =>
    isInline(value) ? [] : [{ line: [{ strong: label }, ':'] }, ...showBlock(value)],
  );
  return [...(fields.length > 0 ? [{ fields }] : []), ...blocks];
}

function showBlock(value: Json): Part[] {
  return typeof value === 'string' ? [{ code: value.trimEnd() }] : showData(value);
}

function showList(items: Json[]): Part[] {
  if (items.every(isPlain)) return [items.map((item) => `• ${inWords(item)}`).join('\n')];
  const table = tableOf(items);
  return [table ? { table } : { code: outline(items) }];
}

function isInline(value: Json): boolean {
  if (typeof value === 'string') return !value.trim().includes('\n');
  if (!Array.isArray(value)) return value === null || typeof value !== 'object' || Object.keys(value).length === 0;
  return value.every(isPlain) && value.join().length <= MAX_INLINE_LENGTH;
}

const cellOf = (value: Json) => (isRecord(value) && Object.keys(value).length === 0 ? '' : inWords(value).trim());

/** Each value under the labels that lead to it, as in "Owner › Name". */
function flatten(record: JsonObject, trail: string[] = []): [label: string, value: Json][] {
  return Object.entries(record).flatMap(([key, value]) => {
    const path = [...trail, labelFor(key)];
    const opens = isRecord(value) && Object.keys(value).length > 0 && path.length < MAX_DEPTH;
    return opens ? flatten(value, path) : [[path.join(' › '), value]];
  });
}

/** For a list of records that hold no further lists of records. */
function tableOf(data: Json[]): Table | undefined {
  if (!data.every(isRecord)) return undefined;
  const entries = data.map((record) => flatten(record));
  const records = entries.map((each) => new Map(each));
  const columns = [...new Set(entries.flatMap((each) => each.map(([label]) => label)))];
  const fits = ([, value]: [string, Json]) => isInline(value) || [value].flat().every(isPlain);
  // Two keys may have one label, and neither may be lost.
  const isFlat = entries.every((each, at) => each.every(fits) && each.length === records[at]?.size);
  if (columns.length === 0 || !isFlat) return undefined;
  const rows = records.map((record) =>
    columns.map((column) => {
      const value = record.get(column) ?? null;
      return value === null || typeof value === 'number' || typeof value === 'string' ? value : cellOf(value);
    }),
  );
  return { columns, rows };
}

/** Structured data in a form that a person can read. */
export function outline(data: Json): string {
  return isObject(data) && Object.keys(data).length === 0 ? '' : stringify(data, { lineWidth: 0 }).trimEnd();
}
