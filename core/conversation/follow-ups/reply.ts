import { z } from 'zod';
import { openQuestions } from '../../engine/record.ts';
import { answer } from '../../gate/answer.ts';
import type { Question } from '../../request/record.ts';
import type { StoredRequest } from '../../request/requests.ts';
import type { ConversationDeps, ConversationStep } from '../deps.ts';
import { intentOf } from './intent.ts';
import { type Arrival, before, isAtPostsOf } from './thread.ts';

const SAME_AS = new Map([
  ['yes', ['accept', 'again']],
  ['no', ['discard', 'leave']],
]);

const Reply = z.object({ request: z.string(), question: z.string(), value: z.string() }).nullable();

/** A message answers its sender's open form or choice in the thread, unless it plainly asks for something else. */
export async function replyToQuestion(step: ConversationStep): Promise<boolean> {
  const { deps, origin } = step;
  if (step.request.input.kind === 'button') return false;
  const reply = await step.run({ kind: 'other', id: 'reply', result: Reply }, async () => {
    const open = await questionsHere(deps, step.request);
    return answerTo(open, deps, step.request) ?? passOver(open, deps);
  });
  if (!reply) return false;
  // Once given, the answer closes the question: the link must be stored first, or a crash would make this a new request.
  step.set({ answers: reply.request });
  await step.flush();
  const { user, id: source, attachments } = origin;
  const verdict = await answer(deps, reply.question, { user, value: reply.value, source, attachments });
  if (verdict.kind === 'accepted') return true;
  step.set({ answers: undefined });
  return false;
}

type Open = { stored: StoredRequest; question: Question }[];

async function questionsHere(deps: ConversationDeps, arrival: Arrival): Promise<Open> {
  const open: Open = [];
  for await (const stored of before(deps, arrival, 'open')) {
    const question = openQuestions(stored.request).find(({ kind }) => kind === 'form' || kind === 'choice');
    if (question && isAtPostsOf(stored.request, arrival.origin)) open.push({ stored, question });
  }
  return open;
}

export async function questionAnswered(deps: ConversationDeps, arrival: Arrival): Promise<z.infer<typeof Reply>> {
  return answerTo(await questionsHere(deps, arrival), deps, arrival);
}

function answerTo(open: Open, deps: ConversationDeps, { origin, input }: Arrival): z.infer<typeof Reply> {
  if (input.kind !== 'words') return null;
  const [{ text }, { attachments = [] }] = [input, origin];
  for (const { stored, question } of open) {
    const intent = intentOf(deps, input);
    const isOrder = intent && !intent.tentative && intent.kind !== 'thanks' && intent.kind !== 'decide';
    const isValue = text ? !isOrder && !deps.config.router.isCall(text) : attachments.length > 0;
    const value =
      plainAnswer(question, text) ?? (question.kind === 'form' && !question.passedOver && isValue ? text : undefined);
    if (value !== undefined) return { request: stored.request.origin.id, question: question.id, value };
  }
  return null;
}

/** What can only be meant as an answer: one of the options, or a field by its name. */
function plainAnswer({ kind, options, form }: Question, text: string): string | undefined {
  if (kind === 'form' && options.some((field) => text.startsWith(`${field}=`))) return text;
  const offered = kind === 'choice' ? options : (form?.choices ?? []);
  const meant = [text.toLowerCase(), ...(SAME_AS.get(text.toLowerCase()) ?? [])];
  return offered.find((option) => meant.includes(option.toLowerCase()));
}

/** The person has moved on, so their next words are no longer taken for a value. */
async function passOver(open: Open, deps: ConversationDeps): Promise<null> {
  for (const { stored, question } of open) {
    if (question.kind !== 'form' || question.passedOver) continue;
    await deps.requests.update(stored, (draft) => {
      for (const each of draft.questions) if (each.id === question.id) each.passedOver = true;
    });
  }
  return null;
}
