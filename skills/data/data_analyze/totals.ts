import { type NumberColumn, parseNumber } from './numbers.ts';
import type { Row, Sheet } from './sheet.ts';
import { Sum } from './tally.ts';

const LABEL =
  /^(?:(?:grand|sub)[ -]?)?(?:totals?|totale|totaal|total général|sum|summe|gesamt(?:summe|ergebnis)?|итого|合计|总计|小计|合計)\s?:?$/i;
/** As a spreadsheet's subtotal command words them. */
const GROUP_LABEL = / (?:sub)?total$|^(?:sub)?total for /i;
/** Among fewer rows, one is too often the sum of the others by chance. */
const MIN_ROWS_ABOVE = 3;

/** Tells the rows that a spreadsheet's author put among the data but that may not be data: totals and footnotes. */
export class TotalsWatch {
  readonly #sheet: Sheet;
  readonly #summed: NumberColumn | undefined;
  readonly #sum = new Sum();
  #rows = 0;
  #lastLine = 0;
  #firstAlwaysFilled = true;

  constructor(sheet: Sheet, summed: NumberColumn | undefined) {
    this.#sheet = sheet;
    this.#summed = summed;
  }

  /** Called for every row in turn, once its numbers are read. */
  suspects(row: Row, isLast: boolean): boolean {
    const { cells, line } = row;
    const label = cells.find((cell) => cell !== '');
    const isNote = cells.length === 1 && this.#sheet.columns.length > 1;
    if (isNote || (typeof label === 'string' && (LABEL.test(label) || GROUP_LABEL.test(label)))) return true;
    if (isLast) return this.#closes(row);
    this.#rows++;
    this.#lastLine = line;
    this.#firstAlwaysFilled &&= cells[0] !== '';
    if (this.#summed?.digits) this.#sum.add(this.#summed.digits);
    return false;
  }

  #closes({ cells, line }: Row): boolean {
    if (this.#sheet.unit === 'record' || this.#rows === 0) return false;
    const values = cells.filter((cell) => cell !== '');
    const digits = this.#summed?.digits;
    const addsUp = digits && this.#rows >= MIN_ROWS_ABOVE && Number(digits) !== 0 && this.#sum.value.eq(digits);
    const hasNoLabel = this.#firstAlwaysFilled && cells[0] === '' && values.every(parseNumber);
    const standsApart = line > this.#lastLine + 1 && values.length === 1 && cells.length > 1;
    return Boolean(addsUp) || hasNoLabel || standsApart;
  }
}
