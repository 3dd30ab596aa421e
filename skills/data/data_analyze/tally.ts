import type { Decimal } from 'decimal.js';
import { dateOf, isEarlier } from './dates.ts';
import { areOtherUnits, Exact, isCode, type NumberColumn } from './numbers.ts';
import type { Cell, Sighting } from './sheet.ts';

const MEAN_DIGITS = 4;

export type Value = string | number | null;

/** Text where a JSON number would lose digits. */
function valueFrom(number: Decimal | string): Value {
  const digits = new Exact(number).toFixed();
  return String(Number(digits)) === digits ? Number(digits) : digits;
}

/** An exact running sum. Whole numbers of the smallest unit are several times as fast as Decimal. */
export class Sum {
  #units = 0n;
  #scale = 0;

  add(digits: string): void {
    const point = digits.indexOf('.');
    const scale = point < 0 ? 0 : digits.length - point - 1;
    if (scale > this.#scale) {
      this.#units *= 10n ** BigInt(scale - this.#scale);
      this.#scale = scale;
    }
    this.#units += BigInt(digits.replace('.', '') + '0'.repeat(this.#scale - scale));
  }

  get value(): Decimal {
    return new Exact(`${this.#units}e-${this.#scale}`);
  }
}

const below = (a: string, b: string) => a !== b && (Number(a) - Number(b) || new Exact(a).cmp(b)) < 0;

/** What is known of one column in some rows. */
export class Tally {
  filled = 0;
  numbers = 0;
  unit = '';
  /** The first value that is not a number, the first in another unit, and the first that looks like an identifier. */
  text: Sighting | undefined;
  otherUnit: Sighting | undefined;
  code: Sighting | undefined;
  readonly #sum = new Sum();
  #dates = 0;
  #min = '';
  #max = '';

  add(cell: Cell, line: number, { digits, unit }: NumberColumn): void {
    if (cell === '') return;
    this.filled++;
    if (digits === undefined) {
      this.text ??= { cell, line };
      const date = this.#dates === this.filled - 1 && dateOf(cell);
      if (!date) return;
      if (this.#dates++ === 0) [this.#min, this.#max] = [date, date];
      if (isEarlier(date, this.#min)) this.#min = date;
      if (isEarlier(this.#max, date)) this.#max = date;
      return;
    }
    if (this.numbers > 0 && areOtherUnits(unit, this.unit)) this.otherUnit ??= { cell, line };
    if (!this.code && isCode(cell)) this.code = { cell, line };
    this.unit ||= unit;
    this.#sum.add(digits);
    if (this.numbers === 0 || below(digits, this.#min)) this.#min = digits;
    if (this.numbers === 0 || below(this.#max, digits)) this.#max = digits;
    this.numbers++;
  }

  get type(): 'empty' | 'number' | 'date' | 'text' {
    if (this.filled === 0) return 'empty';
    return this.numbers === this.filled ? 'number' : this.#dates === this.filled ? 'date' : 'text';
  }

  /** Null where the values have no such thing. */
  result(aggregate: 'sum' | 'mean' | 'min' | 'max'): Value {
    const extreme = aggregate === 'min' ? this.#min : aggregate === 'max' ? this.#max : null;
    if (this.type !== 'number') return this.type === 'date' ? extreme : null;
    if (extreme || aggregate === 'sum') return valueFrom(extreme ?? this.#sum.value);
    const mean = this.#sum.value.div(this.numbers);
    return valueFrom(mean.abs().lt(1) ? mean.toSignificantDigits(MEAN_DIGITS) : mean.toDecimalPlaces(MEAN_DIGITS));
  }
}
