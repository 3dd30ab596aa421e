import { z } from 'zod';
import type { Token } from '../../base/language/lexicon.ts';

const passes = (schema: z.ZodType) => (text: string) => schema.safeParse(text).success;
const isEmail = passes(z.email());
const isHostname = passes(z.hostname());
/** Endings that are far more often those of a host than of a file. */
const DOMAIN = /\.(?:com|org|net|edu|gov|io|dev|app|co|uk|de|eu|cn|local|internal)$/i;

/** What one word can be known to be by its looks. The names are those of JSON Schema's formats, where it has one. */
export const SHAPES = {
  email: (text: string) => text.includes('@') && isEmail(text),
  uri: (text: string) => /^https?:\/\//i.test(text) && URL.canParse(text),
  ipv4: (text: string) => text.includes('.') && z.regexes.ipv4.test(text),
  uuid: (text: string) => z.regexes.guid.test(text),
  channel: (text: string) => /^#(?!\d{1,8}$)/.test(text),
  file: (text: string) =>
    !/@|:\/\//.test(text) &&
    (/^[.~]*\//.test(text) || (/[^.]\.[a-z]\w{0,7}$/i.test(text) && text.length > 3 && !DOMAIN.test(text))),
  hostname: (text: string) => /\.[a-z]{2,}$/i.test(text) && isHostname(text),
};
export type Shape = keyof typeof SHAPES;

export const isShape = (name: unknown): name is Shape => typeof name === 'string' && Object.hasOwn(SHAPES, name);

export const shapeOf = (text: string) =>
  Object.keys(SHAPES)
    .filter(isShape)
    .find((name) => SHAPES[name](text));

/** How a name is written. All but a plain word stand out from the sentence. */
export type Style = 'identifier' | 'mention' | 'capitalised' | 'plain';

export function styleOf(token: Pick<Token, 'text'>): Style {
  const text = token.text.slice(0, 100);
  if (text.startsWith('@')) return 'mention';
  if (/_|\p{Ll}\p{Lu}|\p{L}.*\d|\d.*\p{L}|\w[./]\w/u.test(text)) return 'identifier';
  return /^\p{Lu}/u.test(text) ? 'capitalised' : 'plain';
}
