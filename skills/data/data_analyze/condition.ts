import { type Cell, columnAt, invalid, quoted, type Sheet, type Sighting } from './sheet.ts';

const QUOTED = String.raw`"[^"]*"|“[^”]*”|\x60[^\x60]*\x60|(?<!\w)['‘][^'’]*['’](?!\w)`;
const CONDITION = new RegExp(
  String.raw`^(${QUOTED}|.+?)(?:\s*(<=|>=|!=|<>|==?|<|>)\s*|\s+(is not|is|contains)\s+)(.+)$`,
  'is',
);
const ORDERS = ['<', '<=', '>', '>='] as const;

export const GRAMMAR = `write each condition in full, joined by "and" or "or", as in: team = 'R and D' and amount > 100`;

export interface Condition {
  sheet: Sheet;
  at: number;
  column: string;
  operator: (typeof ORDERS)[number] | '=' | 'contains' | 'is empty' | 'is number';
  isNegated: boolean;
  value: string;
  isQuoted: boolean;
}

/** How a condition is applied to one kind of value. */
export interface Comparison {
  /** Whether the cell passes. Text says why that cannot be told, and the way out. */
  judge(cell: Cell, line: number): boolean | string;
  /** Says what was assumed, or throws. `isFound` is whether any row of the table passes. */
  finish?(isFound: boolean): string[];
}

/** Alternatives, each a list of conditions that must all hold. */
export function parseWhere(where: string, sheet: Sheet): Condition[][] {
  return split(where, 'or').map((option) => split(option, 'and').map((text) => parse(text, sheet)));
}

function split(text: string, word: string): string[] {
  const joint = new RegExp(String.raw`(${QUOTED})|\s+${word}\s+`, 'gi');
  return text.replace(joint, (_, inQuotes) => inQuotes ?? '\0').split('\0');
}

function parse(text: string, sheet: Sheet): Condition {
  const [, name, sign, word, operand] = CONDITION.exec(text.trim()) ?? [];
  const isQuoted = new RegExp(`^(?:${QUOTED})$`).test(operand ?? '');
  // What is left of "a = 1, b = 2" or "a => 1" must not pass for a text that no row has.
  if (!name || !operand || (!isQuoted && /[<>=]|^["'“‘]/.test(operand))) {
    throw invalid(`I cannot read ${quoted(text)}; ${GRAMMAR}.`);
  }
  const at = columnAt(sheet, name);
  const written = (sign ?? word ?? '').toLowerCase();
  const value = isQuoted ? operand.slice(1, -1) : operand;
  const isNegated = /^(!=|<>|is not)$/.test(written);
  const operator = operatorOf(written, operand);
  return { sheet, at, column: sheet.columns[at] ?? '', operator, isNegated, value, isQuoted };
}

function operatorOf(written: string, operand: string): Condition['operator'] {
  if (written === 'contains') return written;
  if (written.startsWith('is') && /^(empty|null)$/i.test(operand)) return 'is empty';
  if (written.startsWith('is') && /^(a )?number$/i.test(operand)) return 'is number';
  return ORDERS.find((each) => each === written) ?? '=';
}

/** Whether a cell that is below (negative), at or above the value passes. */
export function passes({ operator }: Condition, order: number): boolean {
  if (order === 0) return operator.endsWith('=');
  return operator.startsWith(order < 0 ? '<' : '>');
}

/** The start of a message about a cell. */
export const placeOf = ({ sheet, column }: Condition, { cell, line }: Sighting) =>
  `In ${sheet.name}, ${column} has ${quoted(cell)} in ${sheet.unit} ${line}`;
