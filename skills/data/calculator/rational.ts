/** The denominator is positive. Only `reduce` gives lowest terms. */
export interface Rational {
  numerator: bigint;
  denominator: bigint;
}

export function ratio(numerator: bigint, denominator = 1n): Rational {
  return denominator < 0n ? { numerator: -numerator, denominator: -denominator } : { numerator, denominator };
}

/** Reads `-12.5e3`. The caller bounds the exponent. */
export function parse(text: string): Rational {
  const [mantissa = '', exponent = '0'] = text.split('e');
  const [whole = '', fraction = ''] = mantissa.split('.');
  const [digits, shift] = [BigInt(whole + fraction), BigInt(exponent) - BigInt(fraction.length)];
  return shift < 0n ? ratio(digits, 10n ** -shift) : ratio(digits * 10n ** shift);
}

export function reduce(value: Rational): Rational {
  let [divisor, rest] = [value.denominator, abs(value).numerator];
  while (rest > 0n) [divisor, rest] = [rest, divisor % rest];
  return ratio(value.numerator / divisor, value.denominator / divisor);
}

export const sign = ({ numerator }: Rational) => Number(numerator > 0n) - Number(numerator < 0n);
export const negate = (value: Rational) => ratio(-value.numerator, value.denominator);
export const invert = (value: Rational) => ratio(value.denominator, value.numerator);
export const abs = (value: Rational) => (sign(value) < 0 ? negate(value) : value);
export const compare = (a: Rational, b: Rational) => sign(add(a, negate(b)));
export const min = (a: Rational, b: Rational) => (compare(a, b) < 0 ? a : b);
export const max = (a: Rational, b: Rational) => (compare(a, b) > 0 ? a : b);

export const add = (a: Rational, b: Rational) =>
  ratio(a.numerator * b.denominator + b.numerator * a.denominator, a.denominator * b.denominator);

export const multiply = (a: Rational, b: Rational) => ratio(a.numerator * b.numerator, a.denominator * b.denominator);

export const floor = ({ numerator, denominator }: Rational) =>
  numerator / denominator - (numerator % denominator < 0n ? 1n : 0n);

export const ceil = (value: Rational) => -floor(negate(value));

/** Halves go away from zero. */
export const round = (value: Rational) => BigInt(sign(value)) * floor(add(abs(value), ratio(1n, 2n)));

export const bitLength = (value: bigint) => BigInt(value.toString(2).length);

/** The root of a positive value in lowest terms, if that root is rational. */
export function root(value: Rational, degree: bigint): Rational | undefined {
  const [numerator, denominator] = [wholeRoot(value.numerator, degree), wholeRoot(value.denominator, degree)];
  return numerator && denominator ? ratio(numerator, denominator) : undefined;
}

function wholeRoot(value: bigint, degree: bigint): bigint | undefined {
  if (value === 1n || degree === 1n) return value;
  if (degree > bitLength(value)) return undefined;
  let found = 0n;
  for (let bit = 1n << (bitLength(value) / degree); bit > 0n; bit >>= 1n) {
    if ((found + bit) ** degree <= value) found += bit;
  }
  return found ** degree === value ? found : undefined;
}
