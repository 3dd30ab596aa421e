import { parse } from './rational.ts';
import { exact, type Real } from './real.ts';
import { invalid, MAX_EXPONENT, tooLarge, tooSmall } from './refusals.ts';

/** A number takes all its separators with it, so that it is judged whole. */
const TOKEN = /[.,]*\d[\d.,]*(?:e[-+]?\d+)?|[a-z]+|\*\*|\S/gu;
const PLAIN = /^(?:\d+\.?\d*|\.\d+)$/;
/** A second comma or a decimal point shows that the commas group thousands. */
const GROUPED = /^[1-9]\d{0,2}(?:(?:,\d{3}){2,}|(?:,\d{3})+\.\d+)$/;
/** Between two operands, and spaced alike on both sides. */
const REMAINDER = /(?<=\s)%(?=\s+[\d.(])|(?<=[^\s%])%(?=[\d.])/g;

const SYNONYMS = new Map([
  ['×', '*'],
  ['x', '*'],
  ['÷', '/'],
  ['**', '^'],
]);

const SPOKEN: [RegExp, string][] = [
  [/\b(?:times|multiplied by)\b/g, '*'],
  [/\bdivided by\b/g, '/'],
  [/\bplus\b/g, '+'],
  [/\bminus\b/g, '-'],
  [/\s*\bper ?cent\b/g, '%'],
  [/\bto the power of\b/g, '^'],
];

const AMBIGUOUS: [RegExp, string][] = [
  [/(?<![\d.,])0+x(?!\s)/, 'Write numbers in decimal, and use * to multiply.'],
  [/(?<![a-z])x\s*[-+]/, 'I cannot tell whether x is an unknown or a times sign. Use * to multiply.'],
  [/\s%\s*[-+]|%(?:-|\s*[\d.(])/, 'That % could be a percentage or a remainder. Write 15% of 80, or 17 mod 5.'],
  [
    /\b(?:\d{4}([-/])\d\d\1\d\d|\d\d?([-/])\d\d?\2(?:19|20)\d\d)\b/,
    'That looks like a date. If it is a sum, put spaces around its signs.',
  ],
  [/!\s*!/, 'I do not work out "!!". For a factorial of a factorial, write (3!)!.'],
];

export interface Token {
  text: string;
  /** One spelling for each operator. */
  symbol: string;
}

/** Every character but white space ends up in a token. */
export function tokenize(expression: string): Token[] {
  const signs = SPOKEN.reduce((rest, [words, sign]) => rest.replace(words, sign), expression.toLowerCase());
  const text = signs.replaceAll('−', '-').replace(REMAINDER, ' mod ');
  for (const [pattern, message] of AMBIGUOUS) if (pattern.test(text)) throw invalid(message);
  return (text.match(TOKEN) ?? []).map((each) => ({ text: each, symbol: SYNONYMS.get(each) ?? each }));
}

export function readNumber(text: string): Real {
  const [mantissa = '', exponent = '0'] = text.split('e');
  if (!PLAIN.test(mantissa) && !GROUPED.test(mantissa)) {
    throw invalid(
      `I cannot tell which number "${text}" is. Write decimals with a point and thousands with no separator, as in 1234.5.`,
    );
  }
  // Checked before the power of ten is built. The digits can offset at most their own length.
  if (Math.abs(Number(exponent)) > MAX_EXPONENT + mantissa.length) throw Number(exponent) > 0 ? tooLarge() : tooSmall();
  return exact(parse(text.replaceAll(',', '')));
}
