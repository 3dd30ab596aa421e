import { type Answer, format } from './format.ts';
import { exp, ln, log, PI, power, sqrt } from './powers.ts';
import { ceil, floor, round } from './rational.ts';
import {
  abs,
  add,
  divide,
  factorial,
  multiply,
  negate,
  type Real,
  remainder,
  subtract,
  toWhole,
  whole,
} from './real.ts';
import { invalid } from './refusals.ts';
import { readNumber, type Token, tokenize } from './tokens.ts';

const FUNCTIONS = new Map<string, (value: Real) => Real>([
  ['sqrt', sqrt],
  ['abs', abs],
  ['round', (value) => toWhole(value, round)],
  ['floor', (value) => toWhole(value, floor)],
  ['ceil', (value) => toWhole(value, ceil)],
  ['ln', ln],
  ['log', log],
  ['exp', exp],
]);

/** Each of these can hold the event loop for milliseconds. */
const COSTLY = new Set(['^', 'sqrt', 'ln', 'log', 'exp']);
const MAX_COSTLY = 30;

interface Operand {
  value: Real;
  /** A percentage that has not been applied to anything, as it is named in a refusal. */
  percentage?: string | undefined;
}

export function evaluate(expression: string): Answer {
  const tokens = tokenize(expression);
  if (tokens.filter(({ symbol }) => COSTLY.has(symbol)).length > MAX_COSTLY) {
    throw invalid(`That has too many powers, roots and logarithms: the limit is ${MAX_COSTLY}.`);
  }
  const take = (...wanted: string[]) => (wanted.includes(tokens[0]?.symbol ?? '') ? tokens.shift()?.symbol : undefined);

  function sum(): Operand {
    let left = product();
    for (let sign = take('+', '-'); sign; sign = take('+', '-')) {
      const right = product();
      const percentage = right.percentage ?? left.percentage;
      // Desk calculators and arithmetic disagree on 200 + 10%.
      if (percentage) throw invalid(`Say what the ${percentage} is of, as in 200 + 10% of 200.`);
      left = { value: (sign === '+' ? add : subtract)(left.value, right.value) };
    }
    return left;
  }

  function product(): Operand {
    let left = signed();
    // Not after / or mod: 100 / 10% of 50 has two readings.
    let allowsOf = Boolean(left.percentage);
    for (let operator = take('*', 'of', '/', 'mod'); operator; operator = take('*', 'of', '/', 'mod')) {
      if (operator === 'of' && !allowsOf) {
        throw invalid('Use "of" only as in 15% of 80, and put that in brackets after / or mod. Otherwise use *.');
      }
      const right = signed();
      const isProduct = operator === '*' || operator === 'of';
      const apply = isProduct ? multiply : operator === '/' ? divide : remainder;
      // 10% * 5% and 10% / 2 are still percentages. 10% * 80 and 10% / 5% are not.
      const isUnapplied = isProduct === Boolean(right.percentage);
      left = { value: apply(left.value, right.value), percentage: isUnapplied ? left.percentage : undefined };
      allowsOf = isProduct && Boolean(right.percentage);
    }
    return left;
  }

  function signed(): Operand {
    const sign = take('+', '-');
    if (sign) {
      const operand = signed();
      return sign === '-' ? { ...operand, value: negate(operand.value) } : operand;
    }
    const base = suffixed();
    return take('^') ? { value: power(base.value, signed().value) } : base;
  }

  function suffixed(): Operand {
    const text = tokens[0]?.text ?? '';
    const operand = atom();
    if (take('!')) return { value: factorial(operand.value) };
    if (!take('%')) return operand;
    return { value: divide(operand.value, whole(100n)), percentage: /\d/.test(text) ? `${text}%` : 'percentage' };
  }

  function atom(): Operand {
    const token = tokens.shift();
    if (!token) throw invalid('The expression ends too early.');
    if (/\d/.test(token.text)) return { value: readNumber(token.text) };
    if (token.text === 'pi') return { value: PI };
    if (token.text === '(') return bracketed();
    const apply = FUNCTIONS.get(token.text);
    if (!apply) throw unexpected(token);
    // Without them, log 10^3 has two readings.
    if (!take('(')) throw invalid(`Put brackets after ${token.text}, as in ${token.text}(2).`);
    return { value: apply(bracketed().value) };
  }

  function bracketed(): Operand {
    const operand = sum();
    if (!take(')')) throw tokens[0] ? unexpected(tokens[0]) : invalid('A bracket is not closed.');
    return operand;
  }

  const { value } = sum();
  if (tokens[0]) throw unexpected(tokens[0]);
  return format(value);
}

function unexpected({ text }: Token): Error {
  return invalid(
    text === ','
      ? 'Write decimals with a point, as in 1.5, and give a function one argument.'
      : `I do not understand "${text}" there.`,
  );
}
