import { is, LANGUAGES, Phrases, type Token } from '../../base/language/lexicon.ts';
import type { Span } from './span.ts';

/** A number in digits or in words, with its currency's sign or name. */
export interface Numeral extends Span {
  value: number;
  currency: string | undefined;
  unit?: string | undefined;
  inWords: boolean;
}

const [NUMBERS, CURRENCIES, UNITS] = [new Phrases<number>(), new Phrases<string>(), new Phrases<string>()];
for (const { numbers, currencies, units = {} } of LANGUAGES) {
  for (const [value, words] of Object.entries(numbers)) NUMBERS.add(words, Number(value));
  for (const [code, words] of Object.entries(currencies)) CURRENCIES.add(words, code);
  for (const [symbol, words] of Object.entries(units)) UNITS.add(words, symbol);
}

/** A comma before three digits separates thousands, and before one or two it is the decimal mark. */
const FORMS: [form: RegExp, thousands: string][] = [
  [/^-?(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)?(?:\.\d+)?$/, ','],
  [/^-?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+),\d\d?$/, '.'],
];
/** As in "x3", "#12", "v2", "5kg", "20eur", "1.5k" and "3x". */
const DECORATED = /^[xv#]?(-?[\d.,]*\d)([a-z]*)$/;

const worthOf = (key: string | undefined) => (key ? NUMBERS.at([{ key }], 0)[0]?.meanings[0] : undefined);
export const currencyOf = (key: string | undefined) => (key ? CURRENCIES.at([{ key }], 0)[0]?.meanings[0] : undefined);

export const unitOf = (key: string | undefined) => (key ? UNITS.at([{ key }], 0)[0]?.meanings[0] : undefined);

export function numeralsIn(tokens: Token[]): Numeral[] {
  const found: Numeral[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const numeral = inDigits(tokens, at) ?? inIdiom(tokens, at) ?? inWords(tokens, at);
    if (!numeral) continue;
    const isFree = (found.at(-1)?.end ?? 0) < at;
    const [before, after] = [
      isFree ? currencyOf(tokens[at - 1]?.key) : undefined,
      currencyOf(tokens[numeral.end]?.key),
    ];
    // In "101 €20" the sign is the second number's.
    const isNext = tokens[numeral.end]?.to === tokens[numeral.end + 1]?.from && inDigits(tokens, numeral.end + 1);
    if (before) found.push({ ...numeral, start: at - 1, currency: before });
    else if (after && !isNext) found.push({ ...numeral, end: numeral.end + 1, currency: after });
    else if (unitOf(tokens[numeral.end]?.key))
      found.push({ ...numeral, end: numeral.end + 1, unit: unitOf(tokens[numeral.end]?.key) });
    else found.push(numeral);
    at = (found.at(-1)?.end ?? 0) - 1;
  }
  return found;
}

function inDigits(tokens: Token[], start: number): Numeral | undefined {
  const [, digits = '', suffix] = DECORATED.exec(tokens[start]?.key ?? '') ?? [];
  const [, thousands] = FORMS.find(([form]) => digits && form.test(digits)) ?? [];
  const [currency, unit] = [currencyOf(suffix), unitOf(suffix)];
  const [own, next] = [worthOf(suffix), worthOf(tokens[start + 1]?.key) ?? 0];
  if (!thousands || (suffix && suffix !== 'x' && !currency && !unit && !own)) return undefined;
  const scale = own ?? (next >= 100 ? next : 1);
  const plain = digits.replaceAll(thousands, '').replace(',', '.');
  // Past this, a number would lose digits.
  if (plain.replace(/\D/g, '').length > 15) return undefined;
  const value = Number((Number(plain) * scale).toPrecision(15));
  return { start, end: start + (own || scale === 1 ? 1 : 2), value, currency, unit, inWords: false };
}

/** "Half a dozen" */
function inIdiom(tokens: Token[], start: number): Numeral | undefined {
  const [{ end = 0, meanings: [value] = [] } = {}] = NUMBERS.at(tokens, start);
  return end > start + 1 && value ? { start, end, value, currency: undefined, inWords: true } : undefined;
}

/** "Two hundred and fifty", "twenty-one" and "三十二" are all sums of digits times scales. */
function inWords(tokens: Token[], start: number): Numeral | undefined {
  const worthsAt = (at: number) => {
    const worths = tokens[at]?.isContent ? tokens[at].key.split('-').map(worthOf) : [undefined];
    return worths.every((worth) => worth !== undefined) ? worths : [];
  };
  if (worthsAt(start).length === 0 || tokens[start]?.key.match(/^[a-z]$/)) return undefined;
  const terms: number[] = [];
  let end = start;
  for (; worthsAt(end).length > 0 || isAndWithin(end); end++) {
    for (const worth of worthsAt(end)) {
      const last = terms.at(-1) ?? Number.POSITIVE_INFINITY;
      // The 零 of 一百零五 only marks a gap.
      if (worth === 0 && last >= 100 && terms.length > 0 && tokens[end]?.key === '零') continue;
      if (worth < last && (last >= 20 || last === 10)) terms.push(worth);
      else if (worth > last && (worth >= 100 || worth === 10 || tokens[end]?.key === 'dozen')) {
        const multiplied = terms.splice(terms.findLastIndex((term) => term > worth) + 1);
        terms.push(worth * multiplied.reduce((sum, term) => sum + term));
      } else return numeralOf(terms, end);
    }
  }
  return numeralOf(terms, end);

  function isAndWithin(at: number) {
    return is(tokens[at], 'and') && (terms.at(-1) ?? 0) >= 100 && worthsAt(at + 1).length > 0;
  }
  function numeralOf(parts: number[], until: number): Numeral | undefined {
    // In 一百五, the last digit counts the next lower scale.
    const [scale = '', digit = 0] = [tokens[until - 2]?.key, parts.at(-1)];
    const extra =
      parts.length > 1 && digit < 10 && /^[百千万]$/.test(scale) ? digit * ((worthOf(scale) ?? 10) / 10 - 1) : 0;
    const value = parts.reduce((sum, term) => sum + term, extra);
    return until > start ? { start, end: until, value, currency: undefined, inWords: true } : undefined;
  }
}
