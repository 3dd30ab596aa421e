import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { reasonOf } from '../../errors.ts';
import { digest } from '../../json.ts';
import { SharedValue } from '../../storage/shared-value.ts';
import type { Lease } from '../lease.ts';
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
      const shown = lease.request.activity;
      if (!shown || (digest(shown) !== digest(lease.activity) && (await mayRefresh(lease)))) {
        const { activity } = lease;
        lease.note((draft) => Object.assign(draft, { activity }));
      }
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
