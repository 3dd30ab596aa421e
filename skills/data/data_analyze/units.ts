import type { Condition } from './condition.ts';
import { areOtherUnits, Exact, type NumberColumn } from './numbers.ts';

/** Keeps a comparison within one unit: the value's, or else the first that a cell has. */
export class UnitWatch {
  notes: string[] = [];
  readonly #condition: Condition;
  readonly #given: string;
  readonly #amount: number;
  #unit: string | undefined;

  constructor(condition: Condition, given: string, amount: number) {
    this.#condition = condition;
    this.#given = given;
    this.#amount = amount;
    this.#unit = given || undefined;
  }

  doubt({ digits, unit }: NumberColumn): string | undefined {
    if (unit === this.#unit && unit === this.#given) return undefined;
    // A bare 0 is the same in every unit.
    if ((!this.#given && this.#amount === 0) || (!unit && Number(digits) === 0)) return undefined;
    const { column, value } = this.#condition;
    this.#unit ??= unit;
    if (areOtherUnits(this.#unit, unit)) {
      const other = this.#given ? value : 'the values above';
      const plain = this.#given && !unit ? `, or leave the ${this.#given} out` : '';
      return `in another unit than ${other}; begin with "${column} contains ${this.#unit || unit} and"${plain}`;
    }
    this.#unit ||= unit;
    if (unit === '%' && Math.abs(this.#amount) <= 1) {
      return `so ${value} could mean two things; write ${value}% or ${new Exact(this.#amount).times(100)}%`;
    }
    if (unit === '%') this.notes = [`Took ${value} as ${value}%.`];
    if (!unit && this.#given) this.notes = [`Took numbers without a currency in ${column} to be in ${this.#given}.`];
    return undefined;
  }
}
