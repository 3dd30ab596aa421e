import { expect, test } from 'vitest';
import { CONDITION, holds } from '../../../core/skill/bodies/condition.ts';

const check = (value, rest) => holds(`\${input.x} ${rest}`.trim(), { input: { x: value } });

test.each([
  ['812345678901234599', '== 812345678901234567', false],
  ['812345678901234599', '!= 812345678901234567', true],
  ['812345678901234599', '> 812345678901234567', true],
  ['812345678901234567', '== 812345678901234567', true],
  ['1.10', '== "1.1"', false],
  [1.1, '== 1.10', true],
  ['1e3', '== 1000', false],
  ['0x10', '== 16', false],
  ['', '== 0', false],
  [0, '== ""', false],
  ['5\n', '== 5', true],
  ['ok\n', '!= ok', false],
  ['10', '> 9', true],
  ['2024-03-05', '< 2024-11-01', true],
  [null, '< 5', false],
  [['a', 12], 'contains 12', true],
  ['0.00', '', false],
  [[0], '', true],
  [[], '', false],
])('%j %s is %s', (value, rest, expected) => {
  expect(check(value, rest)).toBe(expected);
});

test.each([
  ['1.10', '== 1.1', 'differ as text'],
  [1000, '!= 1,000', 'not a plain number'],
  [1000, '== 1e3', 'not a plain number'],
  ['007', '!= 7', 'differ as text'],
  ['1,200', '> 5', 'not two numbers'],
  ['2024-03-05 10:00', '<= 2024-03-05', 'not two numbers'],
  [2 ** 60, '== 1152921504606847000', 'lost digits'],
])('%j %s is not guessed at', (value, rest, cause) => {
  expect(() => check(value, rest)).toThrow(cause);
});

test('two comparisons are not taken for one', () => {
  expect(
    [
      '${a} == 1 and ${b} == 2',
      '${a} > 1 || ${b}',
      '${a} != prod or staging',
      '${a} == "a" "b"',
      '${a} == null',
    ].filter((text) => CONDITION.test(text)),
  ).toEqual([]);
});
