import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseArguments } from '../../../core/routing/arguments.ts';

const schema = { properties: { to: { type: 'array' }, subject: {}, body: {}, cc: {} } };
const parse = (line) => parseArguments(line, schema, ['to', 'subject', 'body']);

test.each([
  ['to=a subject="two words" body=c', { to: 'a', subject: 'two words', body: 'c' }],
  ['a "two words" the  rest\nof "it"', { to: 'a', subject: 'two words', body: 'the  rest\nof "it"' }],
  ['a “curled quotes” it’s kept', { to: 'a', subject: 'curled quotes', body: 'it’s kept' }],
  ['subject=b a c d', { to: 'a', subject: 'b', body: 'c d' }],
  ['a subject=b c d', { to: 'a', subject: 'b', body: 'c d' }],
  ['a b set x=1 or to=2', { to: 'a', subject: 'b', body: 'set x=1 or to=2' }],
  ['a b hello there cc=d', { to: 'a', subject: 'b', body: 'hello there', cc: 'd' }],
  ['to=a subject=no quotes here body=c', { to: 'a', subject: 'no quotes here', body: 'c' }],
  ['a b "not closed', { to: 'a', subject: 'b', body: '"not closed' }],
  ['https://x.test/?a=b', { to: 'https://x.test/?a=b' }],
  ['to= __proto__=x', { to: '', ['__proto__']: 'x' }],
  ['a, b Hi there', { to: 'a, b', subject: 'Hi', body: 'there' }],
  ['a b c cc={"x": 1} odd=2', { to: 'a', subject: 'b', body: 'c', cc: '{"x": 1}', odd: '2' }],
  ['to=a to=b subject=c subject=d body=e body=e', { to: 'a,b', subject: ['c', 'd'], body: 'e' }],
  ['', {}],
])('%j', (line, expected) => {
  expect(parse(line)).toEqual(expected);
});

test('any quoted value comes back whole', () => {
  const quote = (value) => `"${value.replace(/["\\]/g, '\\$&')}"`;
  const value = fc.string({ unit: fc.constantFrom(...'ab "\'\\=\n“”‘’') });
  const roundTrip = fc.property(value, value, (to, body) => {
    expect(parse(`to=${quote(to)} subject=x body=${quote(body)}`)).toEqual({ to, subject: 'x', body });
  });
  fc.assert(roundTrip, { seed: 1 });
});
