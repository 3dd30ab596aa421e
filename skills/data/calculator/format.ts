import { Decimal } from 'decimal.js';
import { decimalBounds, type Real, signOf, wholeValue } from './real.ts';
import { imprecise } from './refusals.ts';

const MAX_DIGITS = 60;
const FRACTION_DIGITS = 15;
const Shown = Decimal.clone({ rounding: Decimal.ROUND_HALF_UP, toExpPos: MAX_DIGITS, toExpNeg: -20 });

export interface Answer {
  digits: string;
  approximate: boolean;
}

/** Shows only digits on which both bounds agree. */
export function format(value: Real): Answer {
  const whole = wholeValue(value);
  if (whole !== undefined) return { digits: `${whole}`, approximate: false };
  signOf(value, 'whether the result is zero');
  const [low, high] = decimalBounds(value);
  if (low.eq(high) && low.sd() <= MAX_DIGITS) return { digits: new Shown(low).toString(), approximate: false };
  const count = Math.min(Math.max(low.e + 1, 0) + FRACTION_DIGITS, MAX_DIGITS);
  const show = (bound: Decimal) => new Shown(bound).toSignificantDigits(count).toString();
  if (show(low) !== show(high)) throw imprecise('the digits of the result');
  return { digits: show(low), approximate: true };
}
