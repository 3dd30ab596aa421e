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
  let isOver = false;
  let looking: Promise<unknown> | undefined;
  async function look(): Promise<void> {
    const { activity, board } = lease.request;
    const isFirst = !activity || board?.lines.length === 0;
    const differs = digest([activity, board?.lines ?? []]) !== digest([lease.activity, boardLines(lease.request)]);
    if (isFirst || (differs && (await mayRefresh(lease)))) publish(lease, lease.activity);
    await deliver(lease);
    if (!isOver) timer = setTimeout(start, LOOK_EVERY_MS);
  }
  function start(): void {
    looking = look().catch((error) => lease.runtime.log.debug(`Progress is no longer shown: ${reasonOf(error)}`));
  }
  let timer = setTimeout(start, FIRST_SIGN_MS);
  try {
    return await work;
  } finally {
    isOver = true;
    clearTimeout(timer);
    await looking;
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
