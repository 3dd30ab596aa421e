import { isObject, type Json } from './json.ts';

/** What a value is made of, without what it says: `{ to: ["string"], count: "number" }`. */
export function shapeOf(value: Json | undefined): Json {
  if (Array.isArray(value)) return value.slice(0, 1).map(shapeOf);
  if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, shapeOf(item)]));
  return value === null || value === undefined ? null : typeof value;
}
