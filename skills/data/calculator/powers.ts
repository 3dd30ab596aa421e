import { Decimal } from 'decimal.js';
import { abs, bitLength, invert, type Rational, ratio, root } from './rational.ts';
import type { Real } from './real.ts';
import * as real from './real.ts';
import { imprecise, invalid, MAX_EXPONENT, tooLarge, tooSmall, WORKING_DIGITS } from './refusals.ts';

/** The extra digits keep the library's own error far inside the margin. */
const Guarded = Decimal.clone({ precision: WORKING_DIGITS + 10 });
const MARGIN = `1e-${WORKING_DIGITS}`;
const MAX_EXP_ARGUMENT = Math.ceil(MAX_EXPONENT * Math.LN10);
const MAX_BITS = bitLength(real.LARGEST);

function enclose(low: Decimal, high = low): Real {
  return real.between(
    real.fromDecimal(low.minus(low.abs().times(MARGIN))),
    real.fromDecimal(high.plus(high.abs().times(MARGIN))),
  );
}

export const PI = enclose(Guarded.acos(-1));
const LN_10 = enclose(Guarded.ln(10));

export function exp(value: Real): Real {
  if (real.wholeValue(value) === 0n) return real.whole(1n);
  const [low, high] = real.decimalBounds(value);
  if (low.gt(MAX_EXP_ARGUMENT)) throw tooLarge();
  if (high.lt(-MAX_EXP_ARGUMENT)) throw tooSmall();
  if (high.minus(low).gt(1)) throw imprecise('that power');
  return enclose(Guarded.exp(low), Guarded.exp(high));
}

export function ln(value: Real): Real {
  if (real.signOf(value, 'that logarithm') <= 0) throw invalid('A logarithm needs a number above zero.');
  const [low, high] = real.decimalBounds(value);
  return enclose(Guarded.ln(low), Guarded.ln(high));
}

export function log(value: Real): Real {
  const known = real.exactValue(value);
  const [, above, below] = (known && /^1(0*)\/1(0*)$/.exec(`${known.numerator}/${known.denominator}`)) ?? [];
  if (above !== undefined && below !== undefined) return real.whole(BigInt(above.length - below.length));
  return real.divide(ln(value), LN_10);
}

export function sqrt(value: Real): Real {
  if (real.signOf(value, 'that root') < 0) throw invalid('That has no value among the real numbers.');
  return power(value, real.exact(ratio(1n, 2n)));
}

export function power(base: Real, exponent: Real): Real {
  const sign = real.signOf(base, 'that power');
  if (sign === 0) {
    if (real.signOf(exponent, 'that power') <= 0) throw invalid('A power of zero needs an exponent above zero.');
    return base;
  }
  if (sign < 0) {
    const count = real.wholeValue(exponent);
    if (count === undefined) throw invalid('A power of a negative number needs an exact whole exponent.');
    const size = power(real.negate(base), exponent);
    return count % 2n === 0n ? size : real.negate(size);
  }
  const [exactBase, exactExponent] = [real.exactValue(base), real.exactValue(exponent)];
  const result = exactBase && exactExponent && rationalPower(exactBase, exactExponent);
  return result ? real.exact(result) : exp(real.multiply(exponent, ln(base)));
}

/** Undefined if the power is irrational, or too long to write out. */
function rationalPower(base: Rational, exponent: Rational): Rational | undefined {
  const rooted = root(exponent.numerator < 0n ? invert(base) : base, exponent.denominator);
  if (!rooted) return undefined;
  const { numerator, denominator } = rooted;
  const count = abs(exponent).numerator;
  if ([numerator, denominator].some((part) => (bitLength(part) - 1n) * count > MAX_BITS)) return undefined;
  return ratio(numerator ** count, denominator ** count);
}
