import { z } from 'zod';
import { abridge } from '../../base/content.ts';
import type { Json } from '../../base/json.ts';
import { askModelFor } from '../../model/model.ts';
import { MAX_MESSAGE_LENGTH, oneLine } from '../../routing/choose.ts';
import type { Skill } from '../../skill/skill.ts';
import type { ConversationStep } from '../deps.ts';

const NO_WORD = '(none)';

const STANCES = {
  request: 'it asks for this action, now or if something holds',
  question: 'it only asks a question about it',
  report: 'it says that this has happened, or that someone else does it',
  tentative: 'it only thinks about it, for some other time',
  negation: 'it says not to do it',
  other: 'it is about a different action, or none',
};
export const Stance = z.enum(['request', 'question', 'report', 'tentative', 'negation', 'other']);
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
