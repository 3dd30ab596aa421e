import { z } from 'zod';
import { abridge } from '../../base/content.ts';
import type { Json } from '../../base/json.ts';
import { asData } from '../../model/budget.ts';
import { askModelFor, shotsOf } from '../../model/model.ts';
import { oneLine } from '../../routing/choose.ts';
import type { Candidate } from '../../routing/routing.ts';
import type { Skill } from '../../skill/skill.ts';
import type { ConversationStep } from '../deps.ts';
import { type Dossier, labelOf } from './dossier.ts';
import { promptFor, requestIn } from './move.ts';

const VOICE = { priority: 'reply' } as const;
const MAX_MESSAGE_LENGTH = 2000;
const NO_WORD = '(none)';

const STANCES = {
  request: 'it asks for this action, now or if something holds',
  question: 'it only asks a question about it',
  report: 'it says that this has happened, or that someone else does it',
  tentative: 'it only thinks about it, for some other time',
  negation: 'it says not to do it',
  other: 'it is about a different action, or none',
};
const Stance = z.enum(['request', 'question', 'report', 'tentative', 'negation', 'other']);
export type Stance = z.infer<typeof Stance>;

/** How the person's words stand to an action. The model sees nothing that anyone else wrote, so no such text can sway it. */
export async function stanceOn(step: ConversationStep, { name, manifest }: Skill): Promise<Stance | undefined> {
  const system = [
    'Say how a chat message stands to an action.',
    ...Object.entries(STANCES).map(([stance, meaning]) => `- ${stance}: ${meaning}`),
  ];
  const answer = await askModelFor(step.deps.config.model, z.object({ stance: Stance }), {
    name: 'stance',
    turns: [
      { role: 'system', content: system.join('\n') },
      {
        role: 'user',
        content: `Action: ${name} (${oneLine(manifest.description)})\nMessage: ${messageOf(step)}`,
      },
    ],
    maxTokens: 20,
    ...step.urgency('reply'),
  });
  return answer?.stance;
}

const Judgement = z.object({
  found: z.string().default(''),
  test: z.string().optional(),
  verdict: z.enum(['true', 'false', 'unknown']),
});

const JUDGE =
  'Say what the data shows, and then whether the condition is true. If it compares numbers, write it with the numbers in "test".';
const judged = (from: string, text: string, condition: string) =>
  `${asData([{ from, text }])}\nCondition: ${condition}`;
const JUDGEMENTS = shotsOf([
  [
    judged('tank_get (4)', 'tank: 4\nlitres: 80\nsealed: false', 'if tank 4 is not sealed'),
    { found: 'The data has sealed: false, so tank 4 is not sealed.', test: null, verdict: 'true' },
  ],
  [
    judged('tank_get (2)', 'tank: 2\nlitres: 70\nsealed: true', 'only if it has under 50 litres'),
    { found: 'It has 70 litres.', test: '70 < 50', verdict: 'false' },
  ],
  [
    judged('crew_list', 'names: Ada, Bo', 'if the pump is running'),
    { found: 'The data says nothing about the pump.', test: null, verdict: 'unknown' },
  ],
]);

/** Whether what has been read meets the condition under which this call is wanted. */
export async function judge(step: ConversationStep, dossier: Dossier, condition: string, call: Candidate) {
  const lines = [
    await dossier.quoted(),
    `${requestIn(step, dossier)}\nThe step that depends on it: ${labelOf(call)}`,
    `Condition: ${condition}`,
  ];
  const prompt = { ...promptFor(step, VOICE, JUDGE, lines, JUDGEMENTS), name: 'condition', maxTokens: 200 };
  let isTold = false;
  const answer = await askModelFor(step.deps.config.model, Judgement, prompt, ({ test = '', verdict }) => {
    // Models miscompare numbers. But "unless" turns a test round, so the last word is the model's.
    const result = `${compared(test) ?? verdict}`;
    if (isTold || result === verdict) return undefined;
    isTold = true;
    return `${test} is ${result}.`;
  });
  return answer?.verdict ?? 'unknown';
}

function compared(test: string): boolean | undefined {
  const [, left, sign, right] = /^(-?[\d.]+) *([<>=]=?) *(-?[\d.]+)$/.exec(test) ?? [];
  const difference = Number(left) - Number(right);
  return sign?.includes(difference < 0 ? '<' : difference > 0 ? '>' : '=');
}

/**
 * The word that the model takes to mean a value, such as "live" for prod. A model that finds the decoy in the same
 * words would agree to anything, and is not believed.
 */
export async function wordFor(
  step: ConversationStep,
  name: string,
  values: [meant: Json, decoy: Json],
  words: string[],
): Promise<string | undefined> {
  const system = `Someone took a value from a message. Name the word of the message that means exactly that value.
If the value was only guessed, or the word means something else, the word is "${NO_WORD}".`;
  async function ask(value: Json) {
    const answer = await askModelFor(step.deps.config.model, z.object({ word: z.enum([NO_WORD, ...words]) }), {
      name: 'word',
      turns: [
        { role: 'system', content: system },
        { role: 'user', content: `Message: ${messageOf(step)}\nValue: ${name} = ${JSON.stringify(value)}` },
      ],
      maxTokens: 30,
      ...step.urgency('reply'),
    });
    return answer?.word;
  }
  const word = await ask(values[0]);
  return word && word !== NO_WORD && (await ask(values[1])) === NO_WORD ? word : undefined;
}

const messageOf = ({ text }: ConversationStep) => abridge(text, MAX_MESSAGE_LENGTH);
