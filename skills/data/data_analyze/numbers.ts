import { Decimal } from 'decimal.js';
import { type Cell, invalid, quoted, type Sheet, type Sighting } from './sheet.ts';

export const Exact = Decimal.clone({ precision: 120 });

export type Mark = 'point' | 'comma';

/** A number as it was written: its plain digits under each decimal mark that makes sense of it. */
export interface Written {
  point: string | undefined;
  comma: string | undefined;
  /** A currency, a per cent sign, or nothing. */
  unit: string;
}

const MAX_LENGTH = 100;
/** As typed on a Chinese or Japanese keyboard. Normalising all text would also turn 10² into 102. */
const FULL_WIDTH = /[\uff01-\uff5e]/g;
const UNIT = String.raw`(?:[A-Z]{0,2}\p{Sc}|%|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK|BRL|kr\.?|zł|元)`;
const PARTS = new RegExp(
  String.raw`^([-−+(]?)\s?(${UNIT})?\s?([-−(]?)([.,]?\d(?:[\d.,'’\s]*\d)?)(?:[eE]([-+]?\d{1,3}))?\s?(${UNIT})?([-)]?)$`,
  'u',
);
/** Digits with no grouping, in threes, or in the Indian way (1,23,456), and then the fraction. */
const layout = (group: string, mark: string) =>
  new RegExp(
    String.raw`^(\d*|[1-9]\d{0,2}(?:[${group}'’\s]\d{3})+|[1-9]\d?(?:[${group}]\d\d)+[${group}]\d{3})(?:[${mark}](\d+))?$`,
  );
const LAYOUTS = { point: layout(',', '.'), comma: layout('.', ',') };

export function parseNumber(cell: Cell): Written | undefined {
  if (typeof cell === 'number') {
    const digits = new Exact(cell).toFixed();
    return { point: digits, comma: digits, unit: '' };
  }
  if (cell.length > MAX_LENGTH) return undefined;
  // Most numbers are of these two kinds.
  if (/^-?\d+$/.test(cell)) return { point: cell, comma: cell, unit: '' };
  if (/^-?\d+\.\d\d?$/.test(cell)) return { point: cell, comma: undefined, unit: '' };

  const [, outer, before, inner, body, exponent, after, last] =
    PARTS.exec(cell.replace(FULL_WIDTH, (sign) => sign.normalize('NFKC'))) ?? [];
  const signs = `${outer}${inner}${last}`;
  if (!body || !/^([-−+]?|\(\))$/.test(signs) || (before && after)) return undefined;
  const under = (mark: Mark) => {
    const [, whole, fraction] = LAYOUTS[mark].exec(body) ?? [];
    if (whole === undefined) return undefined;
    const digits = `${/^\+?$/.test(signs) ? '' : '-'}${whole.replace(/\D/g, '') || 0}${fraction ? `.${fraction}` : ''}`;
    return exponent ? new Exact(`${digits}e${exponent}`).toFixed() : digits;
  };
  const written = { point: under('point'), comma: under('comma'), unit: before ?? after ?? '' };
  return written.point || written.comma ? written : undefined;
}

/** Written as an identifier is, and as an amount hardly ever is: 01234, +4915112345, 12e3. */
export const isCode = (cell: Cell) => typeof cell === 'string' && /^(?:0\d+|\+\d[\d ]{6,}|\d+e\d+)$/i.test(cell);

/** Beside $5, a bare 7 is dollars. Beside 5%, a bare 0.07 could be either. */
export const areOtherUnits = (a: string, b: string) => a !== b && (Boolean(a && b) || a === '%' || b === '%');

/** Reads one column's numbers, and learns its decimal mark from those that can be read in only one way. */
export class NumberColumn {
  /** Of the row that was read last. */
  digits: string | undefined;
  unit = '';
  readonly #given: Mark | undefined;
  readonly #seen: Partial<Record<Mark | 'either', Sighting>> = {};

  constructor(given: Mark | undefined) {
    this.#given = given;
  }

  read(cell: Cell, line: number): void {
    const written = cell === '' ? undefined : parseNumber(cell);
    this.unit = written?.unit ?? '';
    this.digits = this.#given ? written?.[this.#given] : (written?.point ?? written?.comma);
    if (this.#given || !written || written.point === written.comma) return;
    this.#seen[written.point && written.comma ? 'either' : written.point ? 'point' : 'comma'] ??= { line, cell };
  }

  /** As far as it is known. */
  get mark(): Mark | undefined {
    return this.#given ?? (this.#seen.point ? 'point' : this.#seen.comma && 'comma');
  }

  /** Whether something like 1.234 was read with a decimal point, in a column that turned out to have commas. */
  get misread(): boolean {
    const { point, comma, either } = this.#seen;
    return Boolean(either && comma && !point);
  }

  /** Why the numbers cannot be trusted, once all are read. From a program, 1.234 has a decimal point. */
  doubt({ name, unit }: Sheet, column: string, fromProgram: boolean): Error | undefined {
    const { point, comma, either } = this.#seen;
    const at = ({ line, cell }: Sighting) => `${quoted(cell)} in ${unit} ${line}`;
    if (point && comma) {
      return invalid(`In ${name}, ${column} has both ${at(point)} and ${at(comma)}; write them with one decimal mark.`);
    }
    if (!either || point || comma || (fromProgram && `${either.cell}`.includes('.'))) return undefined;
    const { point: a, comma: b } = parseNumber(either.cell) ?? {};
    return invalid(
      `In ${name}, ${column} has ${at(either)}; add decimal=point to read ${a}, or decimal=comma to read ${b}.`,
    );
  }
}
