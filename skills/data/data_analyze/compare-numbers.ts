import { type Comparison, type Condition, passes, placeOf } from './condition.ts';
import { looksLikeDate } from './dates.ts';
import { areOtherUnits, Exact, isCode, type NumberColumn, type Written } from './numbers.ts';
import { type Cell, invalid, quoted } from './sheet.ts';
import { UnitWatch } from './units.ts';
import { VersionWatch } from './versions.ts';

const MAX_TWINS = 5;

/** +5 may be a change, so it is no code, but +49 is not to be taken for 49. */
const isSpeltOut = (cell: Cell) => isCode(cell) || /^\+\d+$/.test(`${cell}`);

/** By amount, as far as the units and the spelling on both sides allow. `read` has the current row's number. */
export function compareNumbers(condition: Condition, written: Written, read: NumberColumn): Comparison {
  const { sheet, column, operator, value } = condition;
  const digits = written.point ?? written.comma ?? '';
  const isAmbiguous = Boolean(written.point && written.comma && written.point !== written.comma);
  if (isAmbiguous && value.includes(',')) {
    throw invalid(`Write ${value} in the condition as ${written.point} or as ${written.comma}.`);
  }
  const rough = Number(digits);
  const units = new UnitWatch(condition, written.unit, rough);
  const versions = new VersionWatch(condition);
  /** Cells that hold the number but may mean something else: 01234 for 1234, €7 for $7, 5 kg for 5. */
  const twins = new Map<Cell, number>();
  const within = new RegExp(String.raw`(?<![\d.,])${digits.replace('.', '[.,]')}(?![.,]?\d)`);

  function twin(cell: Cell, line: number): false {
    if (twins.size < MAX_TWINS && !twins.has(cell)) twins.set(cell, line);
    return false;
  }

  function judgeText(cell: Cell, line: number): boolean | string {
    if (cell === '') return false;
    if (operator === '=') return !looksLikeDate(cell) && within.test(`${cell}`) && twin(cell, line);
    const advice = looksLikeDate(cell) ? 'give a date such as 2024-03-31' : `begin with "${column} is number and"`;
    return `which is not a number; correct it, or ${advice}`;
  }

  function explainTwins(isFound: boolean): string[] {
    const all = [...twins].map(([cell, line]) => ({ cell, line }));
    const [first] = all;
    if (!first) return [];
    if (isFound) {
      const places = all.map(({ cell, line }) => `${quoted(cell)} (${sheet.unit} ${line})`);
      return [`Took ${places.join(', ')} in ${column} as different from ${value}.`];
    }
    throw invalid(
      `${placeOf(condition, first)}, which may or may not be ${value}; write '${first.cell}' or '${value}', in quotes, to compare as text.`,
    );
  }

  return {
    judge(cell, line) {
      if (read.digits === undefined) return judgeText(cell, line);
      const order = Number(read.digits) - rough || new Exact(read.digits).cmp(digits);
      versions.see(cell, line, order);
      if (operator === '=' && written.unit !== '%' && read.unit !== '%') {
        if (order !== 0) return false;
        if (areOtherUnits(written.unit, read.unit)) return twin(cell, line);
        if (`${cell}`.toLowerCase() !== value.toLowerCase() && [cell, value].some(isSpeltOut)) return twin(cell, line);
      }
      return units.doubt(read) ?? passes(condition, order);
    },
    finish(isFound) {
      if (isAmbiguous && read.mark === 'comma') {
        throw invalid(`${column} has decimal commas; write ${value} as ${written.comma} or as ${written.point}0.`);
      }
      if (!written.point && !isFound && read.mark !== 'comma') {
        throw invalid(`Write ${value} as ${digits} if it is one number, or else write a condition for each.`);
      }
      return [...explainTwins(isFound), ...versions.finish(), ...units.notes];
    },
  };
}
