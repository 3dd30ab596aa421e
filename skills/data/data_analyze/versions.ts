import { type Condition, placeOf } from './condition.ts';
import { Exact } from './numbers.ts';
import { type Cell, invalid, quoted, type Sighting } from './sheet.ts';

const decimalsOf = (cell: Cell) => /^\d+\.(\d+)$/.exec(`${cell}`)?.[1] ?? '';

/** 1.10 and 1.1 are one amount but two versions. Amounts are all padded or all trimmed; versions are not. */
export class VersionWatch {
  readonly #condition: Condition;
  readonly #isNeeded: boolean;
  #fewestDecimals = Number.POSITIVE_INFINITY;
  #padded: Sighting | undefined;
  #respelt: Sighting | undefined;

  constructor(condition: Condition) {
    this.#condition = condition;
    this.#isNeeded = /[1-9]/.test(decimalsOf(condition.value));
  }

  see(cell: Cell, line: number, order: number): void {
    const decimals = this.#isNeeded && typeof cell === 'string' && decimalsOf(cell);
    if (!decimals) return;
    this.#fewestDecimals = Math.min(this.#fewestDecimals, decimals.length);
    if (/[1-9]0+$/.test(decimals)) this.#padded ??= { cell, line };
    if (order === 0 && decimals !== decimalsOf(this.#condition.value)) this.#respelt ??= { cell, line };
  }

  finish(): string[] {
    const { sheet, column, operator, value } = this.#condition;
    const isUneven = this.#padded && decimalsOf(this.#padded.cell).length > this.#fewestDecimals;
    const odd = operator === '=' ? this.#respelt : isUneven && this.#padded;
    if (!odd) return [];
    if (operator === '=' && isUneven) {
      throw invalid(
        `${placeOf(this.#condition, odd)}, which is ${value} as a number but not as a version or a code; write '${value}' in quotes to compare as text, or "${column} >= ${value} and ${column} <= ${value}" for the number.`,
      );
    }
    const number = operator === '=' ? value : new Exact(odd.cell);
    return [`Compared ${column} as numbers, so ${quoted(odd.cell)} in ${sheet.unit} ${odd.line} is ${number}.`];
  }
}
