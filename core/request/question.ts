import { openQuestions, type Question, type Vote } from './record.ts';
import { type Step, Stop, Waiting } from './step.ts';

/** The answer by which a requester drops a choice or a form. No skill can have this name. */
export const DISMISS = '-';

/** How long a choice or a form stays open. */
export const REPLY_WITHIN_MS = 15 * 60_000;

type Required = 'topic' | 'kind' | 'body' | 'options';
export type Asking = Pick<Question, Required> &
  Partial<Pick<Question, 'by' | 'except' | 'count' | 'copies' | 'private' | 'later' | 'form'>> & { expiresMs?: number };

export const requestKeyOf = (questionId: string) => questionId.split('.')[0] ?? '';

export interface Answer {
  /** The vote that decided. */
  last: Vote;
  votes: Vote[];
}

/**
 * Choices, forms, approvals and unknown outcomes are all this. The first call stores the question and unwinds the
 * request with `Waiting`; a later entry returns the answer. By default the question is for the requester.
 */
export async function ask(step: Step, { expiresMs, ...asking }: Asking): Promise<Answer> {
  const { lease, runtime, path, message } = step;
  const now = runtime.now();
  const question = await lease.save((draft, audit) => {
    const asked = draft.questions.findLast((each) => each.step === path && each.topic === asking.topic);
    if (asked?.state === 'answered') return asked;
    step.stopIfCalledOff(draft);
    if (asked?.state === 'open' && asked.expiresAt !== undefined && asked.expiresAt <= now) {
      asked.state = 'expired';
      audit({ event: 'expired', detail: asked.kind });
    }
    if (asked && asked.state !== 'withdrawn') return asked;

    for (const older of openQuestions(draft)) if (older.step === path) older.state = 'withdrawn';
    const fresh: Question = {
      by: [message.user],
      count: 1,
      copies: [],
      private: false,
      ...asking,
      id: `${lease.stored.key}.${draft.questions.length + 1}`,
      step: path,
      askedAt: now,
      expiresAt: expiresMs === undefined ? undefined : now + expiresMs,
      state: 'open',
      votes: [],
    };
    draft.questions.push(fresh);
    return fresh;
  });

  const last = question.votes.at(-1);
  if (question.state === 'expired') {
    const cause = question.kind === 'approval' ? 'It was not approved in time' : 'No answer came in time';
    throw new Stop('expired', `${cause}, so the request expired. Send it again if you still want it.`);
  }
  if (question.state === 'open' || !last) throw new Waiting();
  if (last.value === DISMISS) throw new Stop('cancelled', 'Cancelled.');
  return { last, votes: question.votes };
}
