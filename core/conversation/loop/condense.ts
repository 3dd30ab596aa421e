import { z } from 'zod';
import { digest } from '../../base/json.ts';
import { asData, DATA_RULE, fit, piecesOf, tokensIn } from '../../model/budget.ts';
import { Stop } from '../../request/step.ts';
import type { ConversationStep } from '../deps.ts';
import { checkBudget } from './limits.ts';

const MAX_PIECES = 8;

export function modelIsDown(step: ConversationStep): Stop {
  step.stopIfCancelled();
  return new Stop('failed', 'The model gave no usable answer, so I stopped.');
}

const pieceSizeOf = ({ deps }: ConversationStep) => Math.floor(deps.config.registry.model.context * 0.6);

/** Whether the model can read all of it, in parts if need be. */
export const isReadable = (step: ConversationStep, text: string) => tokensIn(text) <= MAX_PIECES * pieceSizeOf(step);

export function checkReadable(step: ConversationStep, text: string): void {
  if (isReadable(step, text)) return;
  const size = `about ${tokensIn(text)} tokens, of ${MAX_PIECES * pieceSizeOf(step)} at most`;
  throw new Stop('refused', `That is more than I can read at once: ${size}. Give me a part of it.`);
}

/** The text if it has at most `room` tokens. Otherwise what each part of it says that matters to the task. */
export async function condense(step: ConversationStep, text: string, task: string, room: number): Promise<string> {
  if (tokensIn(text) <= room) return text;
  checkReadable(step, text);
  const pieces = piecesOf(text, pieceSizeOf(step));
  const maxTokens = Math.floor(room / pieces.length);
  const notes: string[] = [];
  for (const piece of pieces) {
    // Stored at the top level and keyed by content, so that two steps of a request condense a document once.
    const id = `notes-${digest([piece, task, maxTokens]).slice(0, 8)}`;
    checkBudget(step.top, id);
    const note = await step.top.run({ kind: 'model', id, result: z.string() }, async (own) => {
      const system = `In at most ${Math.floor(maxTokens / 2)} words, note what this part of a text says that matters to the task. ${DATA_RULE}`;
      const turns = [
        { role: 'system' as const, content: system },
        { role: 'user' as const, content: `Task: ${fit(task, 200)}\n${asData(piece)}` },
      ];
      const answer = await own.deps.config.model?.complete({
        name: 'condense',
        turns,
        maxTokens,
        ...own.urgency('subtask'),
      });
      if (!answer) throw modelIsDown(own);
      return fit(answer.text, maxTokens);
    });
    notes.push(note);
  }
  return notes.join('\n');
}
