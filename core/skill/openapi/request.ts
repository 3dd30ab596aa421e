import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { SkillError } from '../../base/skill-error.ts';
import type { Filling } from '../bodies/http.ts';
import type { ApiSettings } from '../import/settings.ts';
import type { HttpTemplate } from '../manifest.ts';
import type { Arguments, Slot } from './arguments.ts';

const SEPARATORS: Record<string, string> = { spaceDelimited: ' ', pipeDelimited: '|' };

const scalar = (value: Json) =>
  typeof value === 'object' && value !== null ? JSON.stringify(value) : `${value ?? ''}`;

/** A value as the pairs of a query, by OpenAPI's `style` and `explode`. */
function pairsOf(
  name: string,
  value: Json,
  { style = 'form', explode }: Pick<Slot, 'style' | 'explode'>,
): [string, string][] {
  if (style === 'json') return [[name, JSON.stringify(value)]];
  if (typeof value !== 'object' || value === null) return [[name, scalar(value)]];
  if (style === 'deepObject')
    return Object.entries(value).flatMap(([key, item]) => pairsOf(`${name}[${key}]`, item, { style }));
  if (explode && style !== 'simple')
    return Object.entries(value).map(([key, item]) => [Array.isArray(value) ? name : key, scalar(item)]);
  const items = isObject(value)
    ? Object.entries(value).flatMap(([key, item]) => (explode ? `${key}=${scalar(item)}` : [key, scalar(item)]))
    : value.map(scalar);
  return [[name, items.join(SEPARATORS[style] ?? ',')]];
}

const encoded = (pairs: [string, string][]) =>
  pairs.map((pair) => pair.map((text) => encodeURIComponent(text.toWellFormed())).join('=')).join('&');

function bodyOf(type: string, fields: (Partial<Slot> & { name: string; value: Json })[]): string {
  if (type.includes('urlencoded')) {
    const styleOf = (value: Json) => ([value].flat().some(isObject) ? 'deepObject' : 'form');
    return encoded(
      fields.flatMap(({ name, value, style = styleOf(value), explode = true }) =>
        pairsOf(name, value, { style, explode }),
      ),
    );
  }
  return `{${fields.map(({ name, value, isInteger }) => `${JSON.stringify(name)}:${isInteger ? value : JSON.stringify(value)}`)}}`;
}

/** One call as an `http:` template. Values enter it by reference, so none is read as a template or leaves its place. */
export function fillingOf(
  { url, headers: fixed }: ApiSettings,
  { method, path }: Pick<HttpTemplate, 'method'> & { path: string },
  { slots, body }: Arguments,
  args: JsonObject,
): Filling {
  const input: JsonObject = {};
  const given = (...places: Slot['place'][]) =>
    slots.flatMap((slot) => {
      const value = Object.hasOwn(args, slot.argument) ? args[slot.argument] : undefined;
      // Only a body can say null.
      const isGiven = value !== undefined && (value !== null || slot.place === 'body' || slot.place === 'whole');
      return places.includes(slot.place) && isGiven ? { ...slot, value } : [];
    });
  const refer = (key: string, value: Json) => {
    input[key] = value;
    return `\${input.${key}}`;
  };
  const referTo = (slot: Slot & { value: Json }) => refer(slot.argument, pairsOf('', slot.value, slot)[0]?.[1] ?? '');

  const [root = '', ...fixedQuery] = url.split('?');
  const [route = '', ...ownQuery] = path.replace(/#.*/, '').split('?');
  const filled = route.replace(/\$?\{([^}]+)\}/g, (_, name) => {
    const slot = given('path').find((each) => each.name === name);
    return slot ? referTo(slot) : refer('nothing', '');
  });
  const named = [
    ...slots.flatMap(({ place, name }) => (place === 'query' || place === 'body' ? name : [])),
    ...new URL(url).searchParams.keys(),
  ];
  /** The keys of an object must not stand in for an argument, which the operator's rules have judged. */
  function checkKeys(argument: string, keys: string[]): void {
    const taken = keys.find((key) => named.includes(key));
    if (taken) throw new SkillError('refused', `${argument} cannot hold ${taken}. Give that by itself.`);
  }
  const pairs = given('query').flatMap((slot) => {
    const own = pairsOf(slot.name, slot.value, slot);
    checkKeys(
      slot.argument,
      own.flatMap(([key]) => (key === slot.name ? [] : key)),
    );
    return own;
  });
  const query = [...fixedQuery, ...ownQuery.map(encodeURI), encoded(pairs)];
  const headers = Object.fromEntries(given('header').map((slot) => [slot.name, referTo(slot)]));
  const template = {
    method,
    url: `${root.replace(/\/$/, '')}${filled}?${query.join('&')}`,
    headers: { ...headers, ...fixed },
  };

  const [[whole], fields] = [given('whole'), given('body')];
  if (!body || !(whole || fields.length > 0 || body.isRequired)) return { template, input };
  const rest = whole?.value ?? (whole ? null : {});
  if (whole && isObject(rest) && slots.some(({ place }) => place === 'body'))
    checkKeys(whole.argument, Object.keys(rest));
  const text = isObject(rest)
    ? bodyOf(body.type, [...fields, ...Object.entries(rest).map(([name, value]) => ({ name, value }))])
    : body.type.startsWith('text/')
      ? scalar(rest)
      : JSON.stringify(rest);
  return {
    template: {
      ...template,
      headers: { 'Content-Type': body.type, ...template.headers },
      body: refer('the body', text),
    },
    input,
  };
}
