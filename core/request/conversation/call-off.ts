import { z } from 'zod';
import { abridge } from '../../content.ts';
import { spaced } from '../../routing/words.ts';
import { mayStop } from '../click.ts';
import { cancel } from '../inbox.ts';
import { hasStarted, type Outcome, openQuestions, type Request } from '../record.ts';
import type { Step } from '../step.ts';
import { keyOf, read } from '../storage.ts';
import { type Intent, intentOf } from './intent.ts';
import { before, first, isAtPostsOf, pendingHere } from './thread.ts';

/** "Cancel that": withdraws what waits, stops what runs, or says that it is too late. Null if it meant something else. */
export async function callOff(step: Step, intent: Intent): Promise<Outcome | null> {
  const { runtime, lease } = step;
  const ids = await step.run('targets', z.array(z.string()), async () =>
    (await targetsOf(step, intent)).map(({ message }) => message.id),
  );
  if (ids.length === 0)
    return intent.tentative ? null : { status: 'done', reply: ['There is nothing here for you to cancel.'] };
  // Stored first, or after a crash "that" would be the next request.
  await lease.save(() => {});
  const reply: string[] = [];
  for (const id of ids) {
    const target = (await read(runtime, keyOf(id)))?.request;
    if (target) reply.push(...(await callOffOne(step, target)));
  }
  return { status: 'done', reply };
}

async function callOffOne({ runtime, message, lease }: Step, target: Request): Promise<string[]> {
  const what =
    target.private || target.message.unseen ? (target.skill ?? 'that') : `“${abridge(target.message.text, 80)}”`;
  if (target.outcome?.status === 'cancelled') return [`I have already cancelled ${what}.`];
  if (!(await cancel(runtime, target.message.id, message.user))) {
    return [`It is too late to cancel ${what}${target.outcome ? `: it ended as ${target.outcome.status}` : ''}.`];
  }
  lease.note((draft) => Object.assign(draft, { answers: target.message.id }));
  // A request that was waiting will say so itself, right below this message.
  return openQuestions(target).length > 0 && target.message.thread === message.thread ? [] : [`Stopping ${what}.`];
}

/** The person's own comes first. In a thread with no request yet, it is their latest unfinished one in the channel. */
async function targetsOf(
  { runtime, message, lease: { request } }: Step,
  { tentative, change }: Intent,
): Promise<Request[]> {
  const isWork = (other: Request) => !other.answers && intentOf(runtime, other.message)?.kind !== 'cancel';
  const isLive = (other: Request) => isWork(other) && !other.outcome && !other.cancelledBy;
  if (/\b(both|all|everything)\b/i.test(message.text)) {
    const all: Request[] = [];
    for await (const { request: other } of before(runtime, request, 'open', runtime.registry.limits.per_person + 1))
      if (isLive(other)) all.push(other);
    const here = all.filter((other) => isAtPostsOf(other, message));
    return here.length > 0 ? here : all.filter((other) => other.message.channel === message.channel);
  }
  const isNamed = (other: Request) =>
    !tentative || spaced(`${other.skill} ${other.message.text}`).includes(spaced(change));
  const own = await pendingHere(runtime, request, (other) => isLive(other) && isNamed(other));
  if (tentative) return own ? [own.request] : [];
  const inThread = (wanted: Parameters<typeof first>[1]) => first(before(runtime, request), wanted);
  // An effect since then is what "that" means, and it must not look cancelled.
  const isNewer = (other: Request) => other.receivedAt > (own?.request.receivedAt ?? 0) && hasStarted(other);
  if (own) return [((await inThread((other) => other.message.user === message.user && isNewer(other))) ?? own).request];

  const found =
    (await inThread(async (other) => isLive(other) && (await mayStop(runtime, other, message.user)))) ??
    (await inThread((other) => isWork(other) && other.message.user === message.user)) ??
    (await first(
      before(runtime, request, 'open'),
      (other) => isLive(other) && other.message.channel === message.channel,
    ));
  return found ? [found.request] : [];
}
