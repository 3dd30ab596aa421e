import { Decimal } from 'decimal.js';
import { isObject, type Json } from '../../base/json.ts';
import { SkillError } from '../../base/skill-error.ts';
import { expand, expandText, type Scope, textOf } from '../../base/template.ts';

/** `${steps.x.y}` alone, or compared with one value. */
export const CONDITION =
  /^(?<left>\$\{[^}]+\})(?: +(?<operator>==|!=|<=|>=|<|>|contains) +(?:"(?<double>[^"]*)"|'(?<single>[^']*)'|(?!['"]|null$|.*(?: (?:and|or) |&&|\|\|))(?<bare>.+)))?$/;

const NUMBER = /^[-+]?(?:\d+(?:\.\d+)?|\.\d+)$/;
/** These sort as text does, among those of one length. */
const DATE = /^\d{4}-\d\d(?:-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z?)?)?$/;

/** Whether a chain's `if` holds. Throws where that could be read in two ways. */
export function holds(condition: string, scope: Scope): boolean {
  const { left = '', operator, double, single, bare = '' } = CONDITION.exec(condition)?.groups ?? {};
  const value = expand(left, scope) ?? null;
  if (!operator) return isTruthy(value);

  const quoted = double ?? single;
  const other = quoted === undefined ? (expand(bare, scope) ?? null) : expandText(quoted, scope);
  const [a, b] = [spelling(value), spelling(other)];
  if (operator === 'contains') return Array.isArray(value) ? value.map(spelling).includes(b) : a.includes(b);
  const areNumbers = NUMBER.test(a) && NUMBER.test(b);

  if (operator === '==' || operator === '!=') {
    if (typeof value === 'number' && quoted === undefined && !areNumbers && /^[-+]?\d[\d.,_e+-]*$/i.test(b))
      throw new SkillError('invalid', `${b} is not a plain number. Write it in digits, with a point for decimals`);
    const isSameNumber = areNumbers && quoted === undefined && new Decimal(a).eq(b);
    // As versions or codes, 1.10 and 1.1 differ. As amounts they do not.
    if (isSameNumber && a !== b && typeof value !== 'number') {
      throw new SkillError(
        'invalid',
        `the text "${a}" and ${b} are one number but differ as text. Quote the value to compare text, or use <= and >=`,
      );
    }
    return (a === b || isSameNumber) === (operator === '==');
  }

  const areDates = DATE.test(a) && DATE.test(b) && a.replace(/\d/g, '0') === b.replace(/\d/g, '0');
  if (a === '' || b === '') return false;
  if (!areNumbers && !areDates) throw new SkillError('invalid', `"${a}" and "${b}" are not two numbers or two dates`);
  const order = areNumbers ? new Decimal(a).cmp(b) : Number(a > b) - Number(a < b);
  return order === 0 ? operator.endsWith('=') : operator.startsWith(order < 0 ? '<' : '>');
}

/** A command's output ends in a newline, which is no part of its value. */
function spelling(value: Json): string {
  if (typeof value !== 'number') return textOf(value).trim();
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER)
    throw new SkillError('invalid', `${value} may have lost digits. Give so large a number as text`);
  return new Decimal(value).toFixed();
}

function isTruthy(value: Json): boolean {
  if (Array.isArray(value) || isObject(value)) return Object.keys(value).length > 0;
  return !/^(?:false|[-+]?0+(?:\.0+)?)?$/i.test(textOf(value).trim());
}
