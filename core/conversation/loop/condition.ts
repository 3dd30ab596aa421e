import { z } from 'zod';
import { is, phrasesOf } from '../../base/language/lexicon.ts';
import { asData } from '../../model/budget.ts';
import { askModelFor, shotsOf } from '../../model/model.ts';
import { sentenceOf } from '../../routing/reading/sentence.ts';
import { numbersIn } from '../../routing/reading/stated.ts';
import type { Candidate } from '../../routing/routing.ts';
import type { ConversationStep } from '../deps.ts';
import { type Dossier, labelOf } from './dossier.ts';
import { promptFor, requestIn } from './move.ts';

const Judgement = z.object({
  found: z.string().default(''),
  test: z.object({ value: z.number(), sign: z.enum(['<', '<=', '>', '>=', '=']), limit: z.number() }).optional(),
  verdict: z.enum(['true', 'false', 'unknown']),
});

const HOW = `Say what the data shows, and then whether the condition is true.
If it compares a number with a limit, "test" is that comparison.`;

const asked = (from: string, text: string, condition: string) => `${asData([{ from, text }])}\nCondition: ${condition}`;
const SHOTS = shotsOf([
  [
    asked('tank_get (4)', 'Tank: 4\nLitres: 80\nSealed: no', 'if tank 4 is not sealed'),
    { found: 'The data has Sealed: no, so tank 4 is not sealed.', test: null, verdict: 'true' },
  ],
  [
    asked('tank_get (2)', 'Tank: 2\nLitres: 70\nSealed: yes', 'only if it has under 50 litres'),
    { found: 'It has 70 litres.', test: { value: 70, sign: '<', limit: 50 }, verdict: 'false' },
  ],
  [
    asked('crew_list', 'Names: Ada, Bo', 'if the pump is running'),
    { found: 'The data says nothing about the pump.', test: null, verdict: 'unknown' },
  ],
]);

/** Whether what has been read meets the condition under which this call is wanted. Undefined if it does not say. */
export async function isMet(
  step: ConversationStep,
  dossier: Dossier,
  condition: string,
  call: Candidate,
): Promise<boolean | undefined> {
  const data = await dossier.quoted();
  const lines = [
    requestIn(step, dossier),
    `The step that depends on it: ${labelOf(call)}`,
    data,
    `Condition: ${condition}`,
  ];
  const prompt = { ...promptFor(step, { priority: 'reply' }, HOW, lines, SHOTS), name: 'condition', maxTokens: 200 };
  const { test, verdict = 'unknown' } = (await askModelFor(step.deps.config.model, Judgement, prompt)) ?? {};
  // Small models find the numbers, and then miscompare them or turn the sign round.
  const stated = comparisonIn(condition);
  if (test && stated?.limit === test.limit && numbersIn(data).includes(test.value))
    return stated.sign.includes(test.value < stated.limit ? '<' : test.value > stated.limit ? '>' : '=');
  return verdict === 'unknown' ? undefined : verdict === 'true';
}

const signsAt = phrasesOf(({ comparisons = {} }) => comparisons);

/** As in "fewer than 10": with no unit to convert, and no word that turns it round or adds to it. */
function comparisonIn(condition: string): { sign: string; limit: number } | undefined {
  const { tokens, numerals, times } = sentenceOf(condition);
  if (times.length > 0 || tokens.some((token) => is(token, 'negation', 'unless', 'and', 'or'))) return undefined;
  const [only, another] = tokens.flatMap((_, at) => {
    const [phrase] = signsAt(tokens, at);
    const numeral = numerals.find(({ start, unit }) => start === phrase?.end && !unit);
    return numeral && phrase?.meanings[0] ? { sign: phrase.meanings[0].name, limit: numeral.value } : [];
  });
  return another ? undefined : only;
}
