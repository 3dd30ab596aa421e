import { isObject, type Json, type JsonObject } from '../../base/json.ts';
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
  const query = [
    ...fixedQuery,
    ...ownQuery.map(encodeURI),
    encoded(given('query').flatMap((slot) => pairsOf(slot.name, slot.value, slot))),
  ];
  const headers = Object.fromEntries(given('header').map((slot) => [slot.name, referTo(slot)]));
  const template = {
    method,
    url: `${root.replace(/\/$/, '')}${filled}?${query.join('&')}`,
    headers: { ...headers, ...fixed },
  };

  const [[whole], fields] = [given('whole'), given('body')];
  if (!body || !(whole || fields.length > 0 || body.isRequired)) return { template, input };
  const value = whole ? whole.value : Object.fromEntries(fields.map(({ name, value }) => [name, value]));
  const isForm = body.type.includes('urlencoded');
  const text = isForm
    ? encoded(
        Object.entries(value ?? {}).flatMap(([name, item]) =>
          pairsOf(name, item, { explode: true, style: isObject(item) ? 'deepObject' : 'form' }),
        ),
      )
    : body.type.startsWith('text/')
      ? scalar(value)
      : JSON.stringify(value);
  return {
    template: {
      ...template,
      headers: { 'Content-Type': body.type, ...template.headers },
      body: refer('the body', text),
    },
    input,
  };
}
