import { z } from 'zod';
import { abridge } from '../../base/content.ts';
import { spaced } from '../../base/words.ts';
import { openQuestions } from '../../engine/record.ts';
import { hasStarted, type Outcome, type Request, spelledOut } from '../../request/record.ts';
import { cancel } from '../../request/requests.ts';
import { wasSeenInThread } from '../../request/visibility.ts';
import type { ConversationStep } from '../deps.ts';
import { type Intent, intentOf, says } from './intent.ts';
import { before, first, isAtPostsOf, pendingHere } from './thread.ts';

/** "Cancel that": withdraws what waits, stops what runs, or says that it is too late. Null if it meant something else. */
export async function cancelRequests(step: ConversationStep, intent: Intent): Promise<Outcome | null> {
  const { deps } = step;
  const ids = await step.run({ kind: 'other', id: 'targets', result: z.array(z.string()) }, async () =>
    (await targetsOf(step, intent)).map(({ origin }) => origin.id),
  );
  if (ids.length === 0)
    return intent.tentative ? null : { status: 'done', reply: ['There is nothing here for you to cancel.'] };
  // Stored first, or after a crash "that" would be the next request.
  await step.flush();
  const reply: string[] = [];
  for (const id of ids) {
    const target = await deps.requests.byId(id);
    if (target) reply.push(...(await cancelOne(step, target)));
  }
  return { status: 'done', reply };
}

async function cancelOne(step: ConversationStep, target: Request): Promise<string[]> {
  const { deps, origin } = step;
  const what = wasSeenInThread(target) ? `“${abridge(spelledOut(target.input), 80)}”` : (target.skill ?? 'that');
  if (target.outcome?.status === 'cancelled') return [`I have already cancelled ${what}.`];
  if (!(await cancel(deps.requests, target.origin.id, origin.user))) {
    return [
      `It is too late to cancel ${what}${target.outcome?.status === 'done' ? ': it is done' : ': it has ended'}.`,
    ];
  }
  step.set({ answers: target.origin.id });
  // A request that was waiting will say so itself, right below this message.
  return openQuestions(target).length > 0 && target.origin.thread === origin.thread ? [] : [`Stopping ${what}.`];
}

/** The person's own comes first. In a thread with no request yet, it is their latest unfinished one in the channel. */
async function targetsOf(
  { deps, origin, request }: ConversationStep,
  { tentative, change }: Intent,
): Promise<Request[]> {
  // "Cancel that booking" may have been a request of its own.
  const wasRouted = (other: Request) => Boolean(other.skill) || other.questions.length > 0;
  const isCancellable = (other: Request) =>
    !other.answers && (wasRouted(other) || intentOf(deps, other.input)?.kind !== 'cancel');
  const isLive = (other: Request) => isCancellable(other) && !other.outcome && !other.cancelledBy;
  if (says(spelledOut(request.input), 'all', true)) {
    const all: Request[] = [];
    for await (const { request: other } of before(deps, request, 'open', deps.config.registry.limits.per_person + 1))
      if (isLive(other)) all.push(other);
    const here = all.filter((other) => isAtPostsOf(other, origin));
    return here.length > 0 ? here : all.filter((other) => other.origin.channel === origin.channel);
  }
  const isNamed = (other: Request) =>
    !tentative ||
    spaced(`${other.skill} ${spelledOut(other.input)}`).includes(spaced(change.replace(/ request$/i, '')));
  const own = await pendingHere(deps, request, (other) => isLive(other) && isNamed(other));
  if (tentative) return own ? [own.request] : [];
  const inThread = (wanted: Parameters<typeof first>[1]) => first(before(deps, request), wanted);
  // If an effect has run since then, "that" means the effect, which must not be reported as cancelled.
  const isNewer = (other: Request) => other.receivedAt > (own?.request.receivedAt ?? 0) && hasStarted(other);
  if (own) return [((await inThread((other) => other.origin.user === origin.user && isNewer(other))) ?? own).request];

  const found =
    (await inThread(async (other) => isLive(other) && (await deps.directory.mayStop(origin.user, other)))) ??
    (await inThread((other) => isCancellable(other) && other.origin.user === origin.user)) ??
    (await first(before(deps, request, 'open'), (other) => isLive(other) && other.origin.channel === origin.channel));
  return found ? [found.request] : [];
}
