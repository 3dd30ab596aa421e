import { expect, test } from 'vitest';
import { evaluate } from '../../skills/data/calculator/evaluate.ts';
import { startBot } from '../support/bot.ts';
import { makeProject } from '../support/project.ts';

test.each([
  ['0.1 + 0.2', '0.3'],
  ['2 + 3 * 4', '14'],
  ['10 - 4 - 3', '3'],
  ['-2^2', '-4'],
  ['2^3^2', '512'],
  ['2 ** -1', '0.5'],
  ['2^64', '18446744073709551616'],
  ['1,234.5 x 2', '2469'],
  ['15% of 80', '12'],
  ['200 + 10% of 200', '220'],
  ['17 % 5', '2'],
  ['1 + 17 % 5', '3'],
  ['1/3', '0.333333333333333'],
  ['1/3*3', '1'],
  ['sqrt(16) + abs(-1)', '5'],
])('%s is %s', (expression, expected) => {
  expect(evaluate(expression)).toBe(expected);
});

test.each([
  ['1/0', 'Division by zero'],
  ['1,5 + 1', 'decimals with a point'],
  ['200 + 10%', 'what the 10% is of'],
  ['(1 + 2', 'not closed'],
  ['2 +', 'ends too early'],
  ['2 3', 'do not understand'],
  ['sqrt(-1)', 'real numbers'],
  ['9^9^9', 'too large'],
  ['process.exit(1)', 'do not understand'],
])('%s is an error', (expression, expected) => {
  expect(() => evaluate(expression)).toThrow(expected);
});

test('takes sums in plain words from anyone, but not a date', async () => {
  const bot = await startBot(makeProject());
  expect(await bot.ask('What’s (2 + 3) * 4?', { user: 'anyone' })).toMatchObject({
    text: '(2 + 3) * 4 = 20',
    data: { result: 20 },
  });
  expect((await bot.ask('2^64')).data).toEqual({ result: '18446744073709551616' });
  expect([(await bot.ask('log(100)')).data, (await bot.ask('7 mod 3')).data]).toEqual([{ result: 2 }, { result: 1 }]);
  expect((await bot.ask('2027-01-05')).status).not.toBe('done');
});
