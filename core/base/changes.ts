import { digest, type Json, type JsonObject } from './json.ts';
import { textOf } from './template.ts';

const MAX_QUOTED_LENGTH = 80;

/** One line for each argument that differs, such as "env: prod → staging". */
export function changesBetween(before: JsonObject, after: JsonObject): string[] {
  const quoted = (value: Json | undefined) => textOf(value) || '(none)';
  return Object.keys({ ...before, ...after }).flatMap((name) => {
    if (digest(before[name] ?? null) === digest(after[name] ?? null)) return [];
    const change = `${quoted(before[name])} → ${quoted(after[name])}`;
    return `${name}: ${change.length > 2 * MAX_QUOTED_LENGTH || change.includes('\n') ? 'changed' : change}`;
  });
}
