import { z } from 'zod';
import { answer } from '../answer.ts';
import { openQuestions, type Question } from '../record.ts';
import type { Step } from '../step.ts';
import { update } from '../storage.ts';
import type { Intent } from './intent.ts';
import { before, isAtPostsOf } from './thread.ts';

const Reply = z.object({ request: z.string(), question: z.string(), value: z.string() }).nullable();

/** A message answers its sender's open form or choice in the thread, unless it plainly asks for something else. */
export async function replyToQuestion(step: Step, intent: Intent | undefined): Promise<boolean> {
  const { runtime, message, lease } = step;
  const reply = message.about ? null : await step.run('reply', Reply, () => findQuestion(step, intent));
  if (!reply) return false;
  // Once given, the answer closes the question: the link must be stored first, or a crash would make this a new request.
  await lease.save((draft) => Object.assign(draft, { answers: reply.request }));
  const { user, id: source, attachments } = message;
  const verdict = await answer(runtime, reply.question, { user, value: reply.value, source, attachments });
  if (verdict.kind === 'accepted') return true;
  lease.note((draft) => Object.assign(draft, { answers: undefined }));
  return false;
}

async function findQuestion({ runtime, message, lease }: Step, intent: Intent | undefined) {
  const { text, attachments = [] } = message;
  const isOrder = intent !== undefined && intent.kind !== 'thanks' && intent.kind !== 'decide';
  for await (const other of before(runtime, lease.request, 'open')) {
    const question = openQuestions(other.request).find(({ kind }) => kind === 'form' || kind === 'choice');
    if (!question || !isAtPostsOf(other.request, message)) continue;
    const ids = { request: other.request.message.id, question: question.id };
    const plain = plainAnswer(question, text);
    if (plain !== undefined) return { ...ids, value: plain };
    if (question.kind === 'choice' || question.passedOver || isOrder) continue;
    if (text ? !runtime.router.isCall(text) : attachments.length > 0) return { ...ids, value: text };
    await update(runtime, other, (draft) => {
      for (const each of draft.questions) if (each.id === question.id) each.passedOver = true;
    });
  }
  return null;
}

/** What can only be meant as an answer: one of the options, or a field by its name. */
function plainAnswer({ kind, options, form }: Question, text: string): string | undefined {
  if (kind === 'form' && options.some((field) => text.startsWith(`${field}=`))) return text;
  const offered = kind === 'choice' ? options : (form?.choices ?? []);
  return offered.find((option) => option.toLowerCase() === text.toLowerCase());
}
