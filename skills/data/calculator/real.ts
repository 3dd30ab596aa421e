import { Decimal } from 'decimal.js';
import type { Rational } from './rational.ts';
import * as rational from './rational.ts';
import { imprecise, invalid, MAX_EXPONENT, tooLarge, tooSmall, WORKING_DIGITS } from './refusals.ts';

/** The true value lies between the bounds, which are in lowest terms and equal if it is exact. */
export interface Real {
  low: Rational;
  high: Rational;
}

export const LARGEST = 10n ** BigInt(MAX_EXPONENT);

const Down = Decimal.clone({ precision: WORKING_DIGITS, rounding: Decimal.ROUND_FLOOR });
const Up = Decimal.clone({ precision: WORKING_DIGITS, rounding: Decimal.ROUND_CEIL });

/** The bounds in decimal, rounded outward. */
export const decimalBounds = ({ low, high }: Real): [Decimal, Decimal] => [
  Down.div(`${low.numerator}`, `${low.denominator}`),
  Up.div(`${high.numerator}`, `${high.denominator}`),
];

export const fromDecimal = (value: Decimal) => rational.parse(value.toExponential());

export const exactValue = ({ low, high }: Real) => (rational.compare(low, high) === 0 ? low : undefined);

export function wholeValue(value: Real): bigint | undefined {
  const known = exactValue(value);
  return known?.denominator === 1n ? known.numerator : undefined;
}

/** Every value is made here, so none is out of range or too long to work with. */
export function between(low: Rational, high: Rational): Real {
  const size = rational.max(rational.abs(low), rational.abs(high));
  if (size.numerator > size.denominator * LARGEST) throw tooLarge();
  if (size.numerator > 0n && size.numerator * LARGEST < size.denominator) throw tooSmall();
  if (exactValue({ low, high })) {
    const value = rational.reduce(low);
    if (value.denominator <= LARGEST) return { low: value, high: value };
  }
  const [down, up] = decimalBounds({ low, high });
  return { low: rational.reduce(fromDecimal(down)), high: rational.reduce(fromDecimal(up)) };
}

export const exact = (value: Rational) => between(value, value);
export const whole = (value: bigint) => exact(rational.ratio(value));

/** Refuses if the bounds disagree. `what` names the thing that depends on the sign. */
export function signOf({ low, high }: Real, what: string): number {
  if (rational.sign(low) !== rational.sign(high)) throw imprecise(what);
  return rational.sign(low);
}

export const negate = ({ low, high }: Real): Real => ({ low: rational.negate(high), high: rational.negate(low) });
export const add = (a: Real, b: Real) => between(rational.add(a.low, b.low), rational.add(a.high, b.high));
export const subtract = (a: Real, b: Real) => add(a, negate(b));

export function multiply(a: Real, b: Real): Real {
  const corners = [a.low, a.high].flatMap((each) => [rational.multiply(each, b.low), rational.multiply(each, b.high)]);
  return between(corners.reduce(rational.min), corners.reduce(rational.max));
}

export function divide(a: Real, b: Real): Real {
  if (signOf(b, 'whether that divides by zero') === 0) throw invalid('Division by zero has no value.');
  return multiply(a, { low: rational.invert(b.high), high: rational.invert(b.low) });
}

export function abs(value: Real): Real {
  const { low, high } = negate(value);
  return {
    low: [value.low, low, rational.ratio(0n)].reduce(rational.max),
    high: rational.max(value.high, high),
  };
}

/** Refuses if the function jumps between the bounds. */
export function toWhole({ low, high }: Real, round: (value: Rational) => bigint): Real {
  const result = round(low);
  if (result !== round(high)) throw imprecise('which way to round');
  return whole(result);
}

export function remainder(a: Real, b: Real): Real {
  const quotient = divide(a, b);
  if (wholeValue(quotient) !== undefined) return whole(0n);
  const times = rational.floor(quotient.low);
  if (times !== rational.floor(quotient.high)) throw imprecise('the remainder');
  if (signOf(a, 'the remainder') < 0 || signOf(b, 'the remainder') < 0) {
    throw invalid('Conventions differ on mod with a negative number. Write it out, as in -7 - 3 * floor(-7 / 3).');
  }
  return subtract(a, multiply(b, whole(times)));
}

export function factorial(value: Real): Real {
  const count = wholeValue(value);
  if (count === undefined || count < 0n) throw invalid('A factorial needs an exact whole number, 0 or more.');
  let product = 1n;
  for (let factor = 2n; factor <= count; factor++) {
    product *= factor;
    if (product > LARGEST) throw tooLarge();
  }
  return whole(product);
}
