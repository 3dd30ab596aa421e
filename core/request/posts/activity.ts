import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { reasonOf } from '../../errors.ts';
import { digest } from '../../json.ts';
import { SharedValue } from '../../storage/shared-value.ts';
import type { Lease } from '../lease.ts';
import type { Activity } from '../record.ts';
import { boardLines } from '../work/board.ts';
import { deliver } from './deliver.ts';

/** Quicker work shows only its result. */
const FIRST_SIGN_MS = 600;
const LOOK_EVERY_MS = 250;

/** Keeps the chat up to date while the work runs: a sign of life at first, then what the work reports. */
export async function showActivity<T>(lease: Lease, work: Promise<T>): Promise<T> {
  const ended = new AbortController();
  const pause = (ms: number) => sleep(ms, true, { signal: ended.signal }).catch(() => false);
  async function watch(): Promise<void> {
    for (let wait = FIRST_SIGN_MS; await pause(wait); wait = LOOK_EVERY_MS) {
      const { activity, board } = lease.request;
      const isFirst = !activity || board?.lines.length === 0;
      const differs = digest([activity, board?.lines ?? []]) !== digest([lease.activity, boardLines(lease.request)]);
      if (isFirst || (differs && (await mayRefresh(lease)))) publish(lease, lease.activity);
      await deliver(lease);
    }
  }
  const watching = watch().catch((error) => lease.runtime.log.debug(`Progress is no longer shown: ${reasonOf(error)}`));
  try {
    return await work;
  } finally {
    ended.abort();
    await watching;
  }
}

/** Puts the state of the work where the posts are derived from. */
export function publish(lease: Lease, activity: Activity | undefined): void {
  lease.note((draft) => {
    draft.activity = activity;
    if (draft.board) draft.board.lines = boardLines(draft);
  });
}

/** All requests of all processes share one budget, so that cards and results always have room. */
async function mayRefresh({ runtime, request: { message } }: Lease): Promise<boolean> {
  const { refreshEveryMs } = runtime.surface(message.surface);
  const [now, owner] = [runtime.now(), message.id];
  const Last = z.object({ at: z.number(), owner: z.string() }).default({ at: 0, owner: '' });
  const last = await new SharedValue(runtime.store, `refresh:${message.surface}`, Last).change((known) =>
    Math.abs(now - known.at) < refreshEveryMs ? known : { at: now, owner },
  );
  return last.at === now && last.owner === owner;
}
