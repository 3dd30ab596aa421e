import { abridge } from '../../content.ts';
import { mayStop } from '../click.ts';
import { cancel } from '../inbox.ts';
import { type Outcome, openQuestions, type Request } from '../record.ts';
import type { Step } from '../step.ts';
import { intentOf } from './intent.ts';
import { before, first, isAtPostsOf, pendingHere } from './thread.ts';

/** "Cancel that": withdraws what waits, stops what runs, or says that it is too late. */
export async function callOff(step: Step): Promise<Outcome> {
  const { runtime, message, lease } = step;
  const target = await findTarget(step);
  if (!target) return { status: 'done', reply: ['There is nothing here for you to cancel.'] };
  const what =
    target.private || target.message.unseen ? (target.skill ?? 'that') : `“${abridge(target.message.text, 80)}”`;
  if (!(await cancel(runtime, target.message.id, message.user))) {
    const ending = target.outcome ? `: it ended as ${target.outcome.status}` : '';
    return { status: 'done', reply: [`It is too late to cancel ${what}${ending}.`] };
  }
  lease.note((draft) => Object.assign(draft, { answers: target.message.id }));
  // A request that was waiting will say so itself, right below this message.
  const tellsItself = openQuestions(target).length > 0 && target.message.thread === message.thread;
  return { status: 'done', reply: tellsItself ? [] : [`Stopping ${what}.`] };
}

/** The person's own comes first. In a thread with no request yet, it is their latest unfinished one in the channel. */
async function findTarget({ runtime, message, lease: { request } }: Step): Promise<Request | undefined> {
  const isWork = (other: Request) => !other.answers && intentOf(runtime, other.message.text)?.kind !== 'cancel';
  const isLive = (other: Request) => isWork(other) && !other.outcome && !other.cancelledBy;
  const inThread = (wanted: Parameters<typeof first>[1]) => first(before(runtime, request), wanted);
  const inChannel = (other: Request) => other.message.channel === message.channel || isAtPostsOf(other, message);
  const found =
    (await pendingHere(runtime, request, isLive)) ??
    (await inThread(async (other) => isLive(other) && (await mayStop(runtime, other, message.user)))) ??
    (await inThread((other) => isWork(other) && other.message.user === message.user)) ??
    (await first(before(runtime, request, 'open'), (other) => isLive(other) && inChannel(other)));
  return found?.request;
}
