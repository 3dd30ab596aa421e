import { hash } from 'node:crypto';
import { z } from 'zod';

export type Json = string | number | boolean | null | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** The keys that lead to a value. */
export type Path = PropertyKey[];

export const Json: z.ZodType<Json> = z.json();
export const JsonObject: z.ZodType<JsonObject> = z.record(z.string(), Json);

/** For stored values. They were parsed from JSON, so they need no deep check. */
export const StoredJson = z.custom<Json>((value) => value !== undefined);
export const StoredObject = z.custom<JsonObject>(isObject);

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The items of a list, or none if it is no list. */
export const listOf = (value: Json | undefined) => (Array.isArray(value) ? value : []);

export const objectsIn = (list: Json | undefined) => listOf(list).filter((item): item is JsonObject => isObject(item));

/** The value as it will come back from the store. */
export function toJson(value: unknown): Json {
  return JSON.parse(JSON.stringify(value) ?? 'null');
}

/**
 * Undefined for what is not JSON. An integer too large for a number, such as a 64-bit id, stays text.
 * For showing, so does any number that would be spelt otherwise.
 */
export function parseJson(text: string, numbers?: 'as written'): Json | undefined {
  const isChanged = (token: string) =>
    (/^-?\d+$/.test(token) && !Number.isSafeInteger(+token)) ||
    (numbers && /^-?\d/.test(token) && `${+token}` !== token);
  const keepDigits = (token: string) => (isChanged(token) ? `"${token}"` : token);
  try {
    return JSON.parse(text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?|[-+.\deE]+/gs, keepDigits));
  } catch {
    return undefined;
  }
}

/** A copy of plain data with every string value passed through `change`. */
export function mapStrings<T>(value: T, change: (text: string) => string): T;
export function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!isObject(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(entries.map(([key, item]) => [key, mapStrings(item, change)]));
}

/** SHA-256 in hex, whatever the order of keys. */
export function digest(value: unknown): string {
  const sortKeys = (_: string, item: unknown) =>
    isObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item;
  return hash('sha256', JSON.stringify(value, sortKeys));
}
