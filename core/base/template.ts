import { isObject, type Json, mapStrings, type Path } from './json.ts';
import { SkillError } from './skill-error.ts';

const TOKEN = /\$\$\{|\$\{([^}]*)\}/g;
const WHOLE = /^\$\{([^}]*)\}$/;

export type Scope = Partial<
  Record<'input' | 'output' | 'settings' | 'secrets' | 'steps' | 'now' | 'event' | 'headers', Json>
>;

/** The references in a template, such as `input.env`. */
export function referencesIn(template: string): string[] {
  return [...template.matchAll(TOKEN)].flatMap((match) => match[1] ?? []);
}

/** Each text in a value, with its place. */
export function stringsIn(value: Json, path: Path): [Path, string][] {
  if (typeof value === 'string') return [[path, value]];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => stringsIn(item, [...path, key]));
}

/** A reference that is a whole value keeps its type, and drops its key or item if absent. */
export function expand(template: Json, scope: Scope): Json | undefined {
  if (typeof template === 'string') {
    const whole = WHOLE.exec(template)?.[1];
    return whole === undefined ? expandText(template, scope) : lookUp(whole, scope);
  }
  if (Array.isArray(template)) return template.map((item) => expand(item, scope)).filter((item) => item !== undefined);
  if (!isObject(template)) return template;
  const entries = Object.entries(template).map(([key, item]) => [key, expand(item, scope)]);
  return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
}

/** One pass: what a value contains is never read as a reference. */
export function expandText(
  template: string,
  scope: Scope,
  encode = (text: string, _reference: string) => text,
): string {
  return template.replace(TOKEN, (_, reference: string | undefined) =>
    reference === undefined ? '${' : encode(textOf(lookUp(reference, scope)), reference),
  );
}

/** Values are percent-encoded, and can neither empty a path segment nor climb out of the path. */
export function expandUrl(template: string, scope: Scope): string {
  const [path = '', ...query] = template.split('?');
  const segments = path.split('/').map((segment) => {
    const text = expandText(segment, scope, encodeURIComponent);
    if (text !== segment && /^(\.|%2e){0,2}$/i.test(text)) {
      throw new SkillError('refused', `${referencesIn(segment).join(', ')} cannot be "${text}" in an address.`);
    }
    return text;
  });
  const pairs = query
    .join('?')
    .split('&')
    .filter((pair) => pair && expand(pair.slice(pair.indexOf('=') + 1), scope) !== undefined)
    .map((pair) => expandText(pair, scope, encodeURIComponent));
  return segments.join('/') + (pairs.length > 0 ? `?${pairs.join('&')}` : '');
}

/** Each value stays one argument, and cannot begin an option. */
export function expandVector(template: string[], scope: Scope): string[] {
  return template.flatMap((item) => {
    const value = expand(item, scope);
    if (value === undefined) return [];
    const text = textOf(value);
    if (text.includes('\0') || (text.startsWith('-') && !item.startsWith('-'))) {
      throw new SkillError('refused', `${referencesIn(item).join(', ')} cannot begin with "-" or hold a NUL.`);
    }
    return [text];
  });
}

export function textOf(value: Json | undefined): string {
  if (value === undefined || value === null) return '';
  if (Array.isArray(value)) return value.map(textOf).join(', ');
  return isObject(value) ? JSON.stringify(value) : String(value);
}

export function lookUp(reference: string, scope: Scope): Json | undefined {
  let value: Json | undefined = scope;
  for (const key of reference.trim().split('.')) {
    if (Array.isArray(value)) value = key === 'length' ? value.length : value[Number(key)];
    else value = isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  }
  return value;
}

const SECRET = /(?<!\$)\$\{secrets\.(\w+)\}/g;

/** The secrets that the operator's settings refer to. */
export const secretsIn = (settings: unknown) =>
  [...JSON.stringify(settings).matchAll(SECRET)].flatMap((match) => match[1] ?? []);

export function withSecrets<T>(settings: T, values: Record<string, string>): T {
  return mapStrings(settings, (text) => text.replace(SECRET, (reference, name) => values[name] ?? reference));
}
