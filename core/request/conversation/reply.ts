import { z } from 'zod';
import type { Runtime } from '../../runtime.ts';
import type { Message } from '../../surface.ts';
import { answer } from '../answer.ts';
import { openQuestions, type Question } from '../record.ts';
import type { Step } from '../step.ts';
import { type Snapshot, update } from '../storage.ts';
import { intentOf } from './intent.ts';
import { type Arrival, before, isAtPostsOf } from './thread.ts';

const SAME_AS = new Map([
  ['yes', ['accept', 'again']],
  ['no', ['discard', 'leave']],
]);

const Reply = z.object({ request: z.string(), question: z.string(), value: z.string() }).nullable();

/** A message answers its sender's open form or choice in the thread, unless it plainly asks for something else. */
export async function replyToQuestion(step: Step): Promise<boolean> {
  const { runtime, message, lease } = step;
  if (message.about) return false;
  const reply = await step.run('reply', Reply, async () => {
    const open = await questionsHere(runtime, lease.request);
    return answerTo(open, runtime, message) ?? passOver(open, runtime);
  });
  if (!reply) return false;
  // Once given, the answer closes the question: the link must be stored first, or a crash would make this a new request.
  await lease.save((draft) => Object.assign(draft, { answers: reply.request }));
  const { user, id: source, attachments } = message;
  const verdict = await answer(runtime, reply.question, { user, value: reply.value, source, attachments });
  if (verdict.kind === 'accepted') return true;
  lease.note((draft) => Object.assign(draft, { answers: undefined }));
  return false;
}

type Open = { snapshot: Snapshot; question: Question }[];

async function questionsHere(runtime: Runtime, arrival: Arrival): Promise<Open> {
  const open: Open = [];
  for await (const snapshot of before(runtime, arrival, 'open')) {
    const question = openQuestions(snapshot.request).find(({ kind }) => kind === 'form' || kind === 'choice');
    if (question && isAtPostsOf(snapshot.request, arrival.message)) open.push({ snapshot, question });
  }
  return open;
}

export async function questionAnswered(runtime: Runtime, arrival: Arrival): Promise<z.infer<typeof Reply>> {
  return answerTo(await questionsHere(runtime, arrival), runtime, arrival.message);
}

function answerTo(open: Open, runtime: Runtime, message: Message): z.infer<typeof Reply> {
  const { text, attachments = [] } = message;
  for (const { snapshot, question } of open) {
    const intent = intentOf(runtime, message);
    const isOrder = intent && !intent.tentative && intent.kind !== 'thanks' && intent.kind !== 'decide';
    const isValue = text ? !isOrder && !runtime.router.isCall(text) : attachments.length > 0;
    const value =
      plainAnswer(question, text) ?? (question.kind === 'form' && !question.passedOver && isValue ? text : undefined);
    if (value !== undefined) return { request: snapshot.request.message.id, question: question.id, value };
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
async function passOver(open: Open, runtime: Runtime): Promise<null> {
  for (const { snapshot, question } of open) {
    if (question.kind !== 'form' || question.passedOver) continue;
    await update(runtime, snapshot, (draft) => {
      for (const each of draft.questions) if (each.id === question.id) each.passedOver = true;
    });
  }
  return null;
}
