import { setTimeout as sleep } from 'node:timers/promises';
import { advance } from '../../core/request/advance.ts';
import { openQuestions, type Request } from '../../core/request/record.ts';
import { attentionAt, indexes, keyOf, read } from '../../core/request/storage.ts';
import type { Runtime } from '../../core/runtime.ts';

const POLL_MS = 50;

/** Whether the request has ended or needs a person, with nothing left to do by itself. */
export function isSettled(request: Request, now: number): boolean {
  const resting = !request.lease && !request.inLine && (request.dueAt ?? Number.POSITIVE_INFINITY) > now;
  return resting && (request.outcome !== undefined || openQuestions(request).length > 0);
}

/** Advances a terminal request in this process until it is settled. A server may help, but none is needed. */
export async function settle(runtime: Runtime, requestId: string): Promise<Request> {
  const key = keyOf(requestId);
  for (;;) {
    const request = (await read(runtime, key))?.request;
    if (!request) throw new Error(`Request ${requestId} is gone`);
    if (isSettled(request, runtime.now())) return request.answers ? settle(runtime, request.answers) : request;
    // The process behind an earlier request of the thread may have died.
    const [first = key] =
      request.inLine && !request.cancelledBy
        ? await runtime.store.range(indexes.line(request.message), { limit: 1 })
        : [];
    const next = first === key ? request : (await read(runtime, first))?.request;
    const waitedItsTurn = next?.inLine && !next.lease && next.setbacks === 0;
    if (next && (waitedItsTurn || (attentionAt(next) ?? 0) <= runtime.now())) await advance(runtime, first);
    else await sleep(POLL_MS);
  }
}
