import { isDeepStrictEqual } from 'node:util';
import { isObject, type Json } from '../../base/json.ts';
import { propertiesOf } from '../../base/shape.ts';
import type { Field } from './fields.ts';
import { sentenceOf } from './sentence.ts';
import type { Moment } from './times.ts';

/** Reading is for what people write. Anything longer is only searched. */
const MAX_READ_LENGTH = 2000;

/** Unlike `spaced`, it keeps a version or a decimal whole, so that 1.19 is not found in 1.19.0. */
const wordsOf = (text: string) =>
  ` ${(
    text
      .normalize('NFKC')
      .toLowerCase()
      .match(/\p{Script=Han}|\d+(?:\.\d+)+|[[\p{L}\p{N}]--\p{Script=Han}]+/gv) ?? []
  ).join(' ')} `;

/** Whether the text has these words, whatever their case and the marks between them. */
export function hasWords(text: string, words: string): boolean {
  const wanted = wordsOf(words);
  return wanted.trim() ? wordsOf(text).includes(wanted) : text.includes(words);
}

export const numbersIn = (text: string) =>
  (text.match(/-?\d+(?:,\d{3})*(?:\.\d+)?/g) ?? []).map((digits) => Number(digits.replaceAll(',', '')));

/** Whether a person's words give this value: to the letter, or in a form that code converts to it. */
export function isSaid(field: Field, value: Json, text: string, moment: Moment): boolean {
  const scene = { sentence: sentenceOf(text.slice(0, MAX_READ_LENGTH)), moment, isKnown: () => false };
  const found = field.find(scene).some((each) => !each.fault && isDeepStrictEqual(each.value, value));
  // The 2 of "2 hours" is no number of minutes.
  return found || (field.kind !== 'number' && standsIn(field, value, text));
}

/** Whether the value stands in the text as it is. */
export function standsIn(field: Field, value: Json, text: string): boolean {
  if (typeof value === 'boolean' || value === null) return false;
  if (typeof value === 'number') return numbersIn(text).includes(value);
  if (Array.isArray(value)) return value.every((item) => standsIn(field, item, text));
  if (isObject(value)) {
    const keys = Object.keys(value).filter((key) => !propertiesOf(field.schema).has(key));
    return [...keys, ...Object.values(value)].every((item) => standsIn(field, item, text));
  }
  // Marks and odd capitals could spell out something else.
  const isEvenlyCased = [value.toLowerCase(), value.toUpperCase()].some((even) => even.slice(1) === value.slice(1));
  return (
    hasWords(text, value) &&
    (text.includes(value) || (isEvenlyCased && text.toLowerCase().includes(value.toLowerCase())))
  );
}
