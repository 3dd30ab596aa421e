import { z } from 'zod';
import { answer } from './inbox.ts';
import { openQuestions, type Request } from './record.ts';
import type { Step } from './step.ts';
import { indexes, read, update } from './storage.ts';

/** A message is the answer to its sender's open form in the thread, unless it plainly asks for something else. */
export async function fillOpenForm(top: Step): Promise<boolean> {
  const { runtime, message, lease } = top;
  if (lease.request.correction) return false;
  const form = await top.run('form', z.object({ request: z.string(), question: z.string() }).nullable(), findForm);
  if (!form) return false;
  // Once given, the answer closes the form: the link must be stored first, or a crash would make this a new request.
  await lease.save((draft) => Object.assign(draft, { answers: form.request }));
  const verdict = await answer(runtime, form.question, {
    user: message.user,
    value: message.text,
    source: message.id,
  });
  if (verdict.kind === 'accepted') return true;
  lease.note((draft) => Object.assign(draft, { answers: undefined }));
  return false;
}

async function findForm({ runtime, message, lease }: Step) {
  // A form posted for a slash command starts a thread of its own.
  const inThread = ({ message: { thread }, deliveries }: Request) =>
    thread === message.thread || Object.values(deliveries).some((each) => each.reference === message.thread);
  const isHere = (other: Request) =>
    other.message.channel === message.channel ? inThread(other) : other.private && message.direct;

  for (const key of (await runtime.store.range(indexes.forms(message), { to: lease.request.receivedAt })).reverse()) {
    const other = await read(runtime, key);
    const form = other && isHere(other.request) && openQuestions(other.request).find(({ kind }) => kind === 'form');
    if (!form) continue;
    const namesField = form.options.some((field) => message.text.startsWith(`${field}=`));
    if (namesField || (message.text && !form.passedOver && !runtime.router.isCall(message.text))) {
      return { request: other.request.message.id, question: form.id };
    }
    if (form.passedOver) continue;
    await update(runtime, other, (draft) => {
      for (const question of draft.questions) if (question.id === form.id) question.passedOver = true;
    });
  }
  return null;
}
