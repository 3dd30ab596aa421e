import { type Condition, GRAMMAR, placeOf } from './condition.ts';
import { dateOf, isYear, looksLikeDate } from './dates.ts';
import { parseNumber } from './numbers.ts';
import { type Cell, invalid, quoted, type Sighting } from './sheet.ts';

const EXAMPLES = 3;
const ONE_WORD = /^[\p{L}\p{M}\p{N}\p{Sc}_.@-]*$/u;
const WANTED = {
  date: 'a date such as 2024, 2024-03 or 2024-03-31',
  number: 'a number',
  text: 'the text as it is written there',
};

type Kind = keyof typeof WANTED;

const kindOf = (cell: Cell): Kind => (looksLikeDate(cell) ? 'date' : parseNumber(cell) ? 'number' : 'text');

/** A value that no row has is an answer only if it is one value, of its column's kind. Otherwise this throws. */
export function explainNoMatch(condition: Condition, sample: Sighting[]): string[] {
  const { sheet, column, operator, value, isQuoted } = condition;
  const usual = usualOf(sample);
  if (!usual || operator === 'is empty' || value === '') return [];
  const kind = kindOf(usual.cell);
  const isText = !dateOf(value) && !parseNumber(value);
  const fits = {
    date: dateOf(value) || isYear(value),
    number: parseNumber(value),
    text: isText || isQuoted,
  }[kind];
  if (operator === '=' && !fits) {
    throw invalid(
      `${placeOf(condition, usual)}, which I cannot compare with ${quoted(value)}; give ${WANTED[kind]}, or use contains or is empty.`,
    );
  }
  if (operator !== 'is number' && isText && !isQuoted && !ONE_WORD.test(value)) {
    throw invalid(
      `In ${sheet.name}, no ${sheet.unit} has ${quoted(value)} in ${column}. If that is one value, put it in quotes; if not, ${GRAMMAR}.`,
    );
  }
  const wanted = operator === 'is number' ? 'a number in' : `${column} ${operator}`;
  const what = operator === 'is number' ? column : isText || isQuoted ? quoted(value) : value;
  return [`No row has ${wanted} ${what}; ${examplesOf(condition, sample)}.`];
}

/** Dates that are saved as numbers, such as 20240331, are all above any year. */
export function explainAllMatch(condition: Condition, sample: Sighting[]): string[] {
  const { column, operator, value } = condition;
  const usual = usualOf(sample);
  if (!usual || !isYear(value) || !operator.startsWith('>') || kindOf(usual.cell) !== 'number') return [];
  return [`As a number, every ${column} is ${operator} ${value}; ${examplesOf(condition, sample)}.`];
}

/** The first cell of the kind that most are. */
function usualOf(sample: Sighting[]): Sighting | undefined {
  const kinds = sample.map(({ cell }) => kindOf(cell));
  const counts = kinds.map((kind) => kinds.filter((other) => other === kind).length);
  return sample[counts.indexOf(Math.max(...counts))];
}

function examplesOf({ column }: Condition, sample: Sighting[]): string {
  const values = [...new Set(sample.map(({ cell }) => quoted(cell)))].slice(0, EXAMPLES);
  return `${column} has values such as ${values.join(', ')}`;
}
