import fc from 'fast-check';
import { expect, test } from 'vitest';
import { evaluate } from '../../skills/data/calculator/evaluate.ts';
import { startBot } from '../support/bot.ts';
import { makeProject } from '../support/project.ts';

test.each([
  ['0.1 + 0.2', '0.3'],
  ['2 + 3 * 4', '14'],
  ['10 - 4 - 3', '3'],
  ['5 − -3 × 4 ÷ 2', '11'],
  ['-2^2', '-4'],
  ['(-2)^3', '-8'],
  ['2^3^2', '512'],
  ['2 ** -1', '0.5'],
  ['2^64', '18446744073709551616'],
  ['2^-30', '0.000000000931322574615478515625'],
  ['10^1000 - 1', '9'.repeat(1000)],
  ['(-1)^(10^999 + 1)', '-1'],
  ['1,234.5 x 2', '2469'],
  ['1,234,567 + 1e3 + .5E-1', '1235567.05'],
  ['10x10', '100'],
  ['15% of 80', '12'],
  ['129.50 times 3 minus 10 divided by 4', '386'],
  ['15 percent of 2 to the power of 3', '1.2'],
  ['15 % of 80', '12'],
  ['200 + 10% of 200', '220'],
  ['200 * 10% - 5', '15'],
  ['100 / (10% of 50)', '20'],
  ['17%5', '2'],
  ['1 + 17 % 5', '3'],
  ['2^400 mod 1000', '376'],
  ['1 mod (1/3)', '0'],
  ['-6 mod 3', '0'],
  ['1/3*3', '1'],
  ['floor(10/3*3)', '10'],
  ['ceil(2/3*3)', '2'],
  ['round(-5/6*3)', '-3'],
  ['floor(-1e-200)', '-1'],
  ['(10^200 + 1) - 10^200', '1'],
  ['5!', '120'],
  ['-3!^2 + 0!', '-35'],
  ['449! / 448!', '449'],
  ['sqrt(16) + abs(-1)', '5'],
  ['sqrt(1/4)', '0.5'],
  ['8^(1/3)', '2'],
  ['(8/27)^(-2/3)', '2.25'],
  ['log(1000) + log(0.01)', '1'],
  ['ln(1) + exp(0) + 0 * pi + pi^0', '2'],
  ['floor(100 * pi)', '314'],
  ['floor(sqrt(10^40 - 1))', '9'.repeat(20)],
])('%s is exact', (expression, digits) => {
  expect(evaluate(expression)).toEqual({ digits, approximate: false });
});

test.each([
  ['1/3', '0.333333333333333'],
  ['-2/3', '-0.666666666666667'],
  ['1 + 1e-200', '1'],
  ['sqrt(2)', '1.414213562373095'],
  ['sqrt(2)^2', '2'],
  ['ln(exp(3))', '3'],
  ['log(2)', '0.301029995663981'],
  ['10 mod pi', '0.57522203923062'],
  ['(10^70+pi)-10^70', '3.141592653589793'],
  ['(1 + 1e-30)^(10^30)', '2.718281828459045'],
])('%s is about %s', (expression, digits) => {
  expect(evaluate(expression)).toEqual({ digits, approximate: true });
});

const refusals = {
  'like a date': ['2027-01-02', '12/25/2024 + 3'],
  'cannot be sure': [
    'floor(sqrt(2)^2)',
    'ceil(ln(exp(3)))',
    'round(sqrt(2)^2 / 4)',
    'sqrt(2)^2 mod 2',
    '1 / (pi - pi)',
    'sqrt(2 - sqrt(2)^2)',
    'sqrt(2)^2 - 2',
    '(10^95+pi)-10^95',
    '(10^200+pi)-10^200',
    '(1 + 1e-200)^(10^200)',
  ],
  'decimals with a point': ['0,125 * 8', '0,125.5', '1,5', '1,234', '1.000,5', '1,23,456', '1.2.3', 'round(1.5, 1)'],
  'what the 10% is of': ['200 + 10%', '200 - (10%)', '200 + -10%', '10% + 200', '200 + 10% / 2'],
  'percentage or a remainder': ['15% 80', '50%(200)', '10 % -3', '2*10%-3', '10%%3'],
  'Use "of" only': ['5 of 80', '100 / 10% of 50'],
  'do not understand': ['1 000', '2(3)', '2pi', '2e', '2²', '5 km', '$5', '5%%', '1 = 1', 'process.exit(1)'],
  'to multiply': ['0x10', '2x + 3'],
  'Put brackets': ['log 10^3', 'log2(8)'],
  factorial: ['5!!', '2.5!', '(-1)!'],
  'negative number': ['-7 mod 3', '7 mod -3', '(-8)^(1/3)'],
  'Division by zero': ['1/0', '1/(1/3*3 - 1)', '1 mod 0'],
  'above zero': ['0^0', '0^-1', 'ln(0)', 'log(-10)'],
  'real numbers': ['sqrt(-1)'],
  'not closed': ['(1 + 2'],
  'ends too early': ['2 +'],
  'too large: the limit is 10^1000': ['9^9^9', '100000!', '450!', '1e999999999', 'exp(1e999)', '1 / 10^1001'],
  'zero: the limit is 10^-1000': ['0.5^9^9', '1e-999999999', 'ceil(exp(-5000))'],
  'the limit is 30': [`2${'^.1'.repeat(31)}`],
};

test.each(Object.entries(refusals).flatMap(([message, expressions]) => expressions.map((each) => [each, message])))(
  '%s is refused',
  (expression, message) => {
    expect(() => evaluate(expression)).toThrow(message);
  },
);

const SEEDED = { seed: 1, numRuns: 300 };

test('agrees with arithmetic modulo a prime on long whole numbers', () => {
  const prime = 1_000_003;
  const factors = fc.array(fc.tuple(fc.integer({ min: 1, max: 99 }), fc.nat(120)), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(factors, fc.integer({ min: 1, max: 999 }), (powers, divisor) => {
      const product = powers.map(([base, count]) => `${base}^${count}`).join(' * ');
      const expected = powers.flatMap(([base, count]) => Array(count).fill(base)).reduce((a, b) => (a * b) % prime, 1);
      expect(evaluate(`floor(${product} / ${divisor} * ${divisor}) mod ${prime}`)).toEqual({
        digits: `${expected}`,
        approximate: false,
      });
    }),
    SEEDED,
  );
});

test('agrees with floating point on expressions where that is accurate', () => {
  const operations = [
    ([a, x], [b, y]) => [`(${a} + ${b})`, x + y],
    ([a, x], [b, y]) => [`abs(-${a} - ${b})`, x + y],
    ([a, x], [b, y]) => [`(-${a} * -${b})`, x * y],
    ([a, x], [b, y]) => [`(${a} / ${b})`, x / y],
    ([a, x], [b, y]) => [`(${a} ^ (-1 / (1 + ${b})))`, x ** (-1 / (1 + y))],
    ([a, x]) => [`sqrt(${a})`, Math.sqrt(x)],
    ([a, x]) => [`ln(2 + ${a})`, Math.log(2 + x)],
    ([a, x]) => [`log(2 + ${a})`, Math.log10(2 + x)],
    ([a, x]) => [`exp(1 / (1 + ${a}))`, Math.exp(1 / (1 + x))],
  ];
  const number = fc.integer({ min: 1, max: 9999 }).map((cents) => [`${cents / 100}`, cents / 100]);
  const combine = (operand) => fc.tuple(fc.constantFrom(...operations), operand, operand).map(([f, a, b]) => f(a, b));
  fc.assert(
    fc.property(combine(combine(combine(number))), ([expression, expected]) => {
      expect(Number(evaluate(expression).digits) / expected).toBeCloseTo(1, 11);
    }),
    { ...SEEDED, numRuns: 100 },
  );
});

test('rounds a hidden whole number correctly or not at all', () => {
  const disguises = [(n) => `sqrt(${n})^2`, (n) => `exp(ln(${n}))`, (n) => `${n} / pi * pi`, (n) => `10^log(${n})`];
  const cases = [fc.integer({ min: 1, max: 999 }), fc.constantFrom(...disguises), fc.integer({ min: 1, max: 130 })];
  fc.assert(
    fc.property(...cases, fc.constantFrom('+', '-'), (n, disguise, places, sign) => {
      let digits;
      try {
        ({ digits } = evaluate(`floor(${disguise(n)} ${sign} 1e-${places})`));
      } catch (error) {
        expect([error.message, places > 90]).toEqual([expect.stringContaining('cannot be sure'), true]);
        return;
      }
      expect(digits).toBe(`${sign === '+' ? n : n - 1}`);
    }),
    { ...SEEDED, numRuns: 100 },
  );
});

test('takes sums in plain words from anyone, but not a date', async () => {
  const bot = await startBot(makeProject());
  expect(await bot.ask('What’s (2 + 3) * 4?', { user: 'anyone' })).toMatchObject({
    text: '(2 + 3) * 4 = 20',
    data: { result: 20, approximate: false },
  });
  expect((await bot.ask('2^64')).data).toEqual({ result: '18446744073709551616', approximate: false });
  expect((await bot.ask('what is 1/3')).data).toEqual({ result: 0.333333333333333, approximate: true });
  for (const [message, reply] of [
    ['log(100)', 'log(100) = 2'],
    ['7 mod 3', '7 mod 3 = 1'],
    ['what is 1/3.', '1/3 ≈ 0.333333333333333'],
    ['1e3 − 1 =', '1e3 − 1 = 999'],
    ['5!', '5! = 120'],
    ['what is 5!', '5! = 120'],
    ['what is 5!?', '5! = 120'],
    ['calculate 5!.', '5! = 120'],
    ['`2 * 3!`', '2 * 3! = 12'],
    ['`2 + 3!`', '2 + 3! = 8'],
    ['*what is 3!*', '3! = 6'],
    ['_what is 3!_', '3! = 6'],
    ['what is 5!!', expect.stringContaining('"!!"')],
    ['0,125 * 8', expect.stringContaining('"0,125"')],
  ]) {
    expect((await bot.ask(message)).text, message).toEqual(reply);
  }
  for (const message of ['2027-01-05', '*2027-01-05*']) expect((await bot.ask(message)).skill).not.toBe('calculator');
});

test('a chain can calculate with an earlier result', async () => {
  const steps = [
    { id: 'big', skill: 'calculator', args: { expression: '2^400' } },
    { id: 'small', skill: 'calculator', args: { expression: '-1e-30' } },
    {
      id: 'sum',
      skill: 'calculator',
      args: { expression: '${steps.big.result} mod 1000 - ${steps.small.result} * 1e30' },
    },
  ];
  const manifest = JSON.stringify({ name: 'sums', description: 'Work out three sums in a row', steps });
  const bot = await startBot(makeProject({}, { 'skills/team/sums/skill.yaml': manifest }));
  expect((await bot.ask('!sums')).data).toEqual({ result: 377, approximate: false });
});
