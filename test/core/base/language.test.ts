import { expect, test } from 'vitest';
import { phrasesIn } from '../../../core/base/language/language.ts';
import { keysOfPhrase, LANGUAGES } from '../../../core/base/language/lexicon.ts';
import { split } from '../../../core/base/language/tokens.ts';

test('every listed phrase is cut into the same words as a message would be', () => {
  const tables = LANGUAGES.flatMap((each) => [
    each.roles,
    each.remarks,
    each.numbers,
    each.currencies,
    each.units ?? {},
    each.comparisons ?? {},
  ]);
  const phrases = tables.flatMap(Object.values).flatMap(phrasesIn);
  const differs = (phrase) => `${keysOfPhrase(phrase)}` !== `${split(phrase).map(({ key }) => key)}`;
  expect(phrases.length).toBeGreaterThan(1000);
  expect(phrases.filter(differs)).toEqual([]);
});
