import { Decimal } from 'decimal.js';
import { SkillError } from 'skillbot';

/** Decimal, so that 0.1 + 0.2 is 0.3. */
const Exact = Decimal.clone({ precision: 100, maxE: 1000, minE: -1000, toExpPos: 60, toExpNeg: -20 });
const WHOLE_DIGITS = 60;
const FRACTION_DIGITS = 15;

const TOKEN = /(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d*)?(?:e[-+]?\d+)?|\.\d+|[a-z]+|\*\*|\S/g;

const FUNCTIONS = new Map<string, (value: Decimal) => Decimal>([
  ['sqrt', (value) => value.sqrt()],
  ['abs', (value) => value.abs()],
  ['round', (value) => value.round()],
  ['floor', (value) => value.floor()],
  ['ceil', (value) => value.ceil()],
  ['ln', (value) => value.ln()],
  ['log', (value) => value.log(10)],
  ['exp', (value) => value.exp()],
]);

const invalid = (message: string) => new SkillError('invalid', message);

/** The value of an expression, in digits. */
export function evaluate(expression: string): string {
  const tokens: string[] = expression.toLowerCase().match(TOKEN) ?? [];
  const take = (...wanted: string[]) => (wanted.includes(tokens[0] ?? '') ? tokens.shift() : undefined);

  function sum(): Decimal {
    let value = product();
    for (let sign = take('+', '-', '−'); sign; sign = take('+', '-', '−')) {
      // Desk calculators and arithmetic disagree on this one.
      if (tokens[1] === '%' && !/^(of|[*×x(\d.])/.test(tokens[2] ?? '')) {
        throw invalid(`Say what the ${tokens[0]}% is of, as in 200 + 10% of 200.`);
      }
      value = sign === '+' ? value.plus(product()) : value.minus(product());
    }
    return value;
  }

  function product(): Decimal {
    let value = signed();
    for (;;) {
      if (take('*', '×', 'x', 'of')) value = value.times(signed());
      else if (take('/', '÷')) value = value.div(nonZero(signed()));
      else if (take('mod', '%')) value = value.mod(nonZero(signed()));
      else return value;
    }
  }

  function signed(): Decimal {
    if (take('-', '−')) return signed().neg();
    take('+');
    const base = atom();
    // Before another operand, % is the remainder.
    const value = !/^[\d.(]/.test(tokens[1] ?? '') && take('%') ? base.div(100) : base;
    return take('^', '**') ? value.pow(signed()) : value;
  }

  function atom(): Decimal {
    const token = tokens.shift();
    if (token === undefined) throw invalid('The expression ends too early.');
    if (/^\.?\d/.test(token)) return new Exact(token.replaceAll(',', ''));
    if (token === 'pi') return Exact.acos(-1);
    const apply = FUNCTIONS.get(token);
    if (apply) return apply(atom());
    if (token !== '(') throw unexpected(token);
    const value = sum();
    if (!take(')')) throw tokens[0] ? unexpected(tokens[0]) : invalid('A bracket is not closed.');
    return value;
  }

  const value = sum();
  if (tokens[0]) throw unexpected(tokens[0]);
  if (value.isNaN()) throw invalid('That has no value among the real numbers.');
  if (!value.isFinite()) throw invalid('The result is too large.');
  const digits = Math.min(Math.max(value.e + 1, 0) + FRACTION_DIGITS, WHOLE_DIGITS);
  return value.toSignificantDigits(digits).toString();
}

function nonZero(value: Decimal): Decimal {
  if (value.isZero()) throw invalid('Division by zero has no value.');
  return value;
}

function unexpected(token: string): SkillError {
  return invalid(
    token === ','
      ? 'Write decimals with a point, as in 1.5, and give a function one argument.'
      : `I do not understand "${token}" there.`,
  );
}
