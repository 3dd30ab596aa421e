import { z } from 'zod';
import { reasonOf } from '../base/errors.ts';
import { digest } from '../base/json.ts';
import type { Activity } from '../engine/record.ts';
import type { Step } from '../request/step.ts';
import { SharedValue } from '../storage/shared-value.ts';
import type { Outbox, OutboxDeps } from './outbox.ts';
import { isWorthShowing, listedSteps } from './step-list.ts';

/** Quicker work shows only its result. */
const FIRST_STATUS_MS = 600;
const CHECK_EVERY_MS = 250;

const LastEdit = z.object({ at: z.number(), owner: z.string() }).default({ at: 0, owner: '' });

/** Keeps the chat in line with a request before, while and after its work runs. */
export async function present(
  top: Step<OutboxDeps>,
  outbox: Outbox,
  run: (() => Promise<void>) | undefined,
): Promise<void> {
  // Cards show who decided before the work starts, since the work may be long.
  await outbox.deliver(top);
  if (run) await showActivity(top, outbox, run());
  publish(top, top.willRetry ? top.activity : undefined);
  await outbox.deliver(top);
  for (const [platform, { retryAt }] of Object.entries(top.request.outages))
    top.retryAt(retryAt, { holdsLine: platform === top.origin.surface });
}

async function showActivity(top: Step<OutboxDeps>, outbox: Outbox, work: Promise<void>): Promise<void> {
  let isOver = false;
  let checking: Promise<unknown> | undefined;
  async function check(): Promise<void> {
    const { activity, board } = top.request;
    const isFirst = !activity || (board && !board.shown);
    const differs = digest([activity, board?.shown ?? []]) !== digest([top.activity, listedSteps(top.request)]);
    if (isFirst || (differs && (await mayRefresh(top)))) publish(top, top.activity);
    await outbox.deliver(top);
    if (!isOver) timer = setTimeout(start, CHECK_EVERY_MS);
  }
  function start(): void {
    checking = check().catch((error) => top.deps.log.debug(`Progress is no longer shown: ${reasonOf(error)}`));
  }
  let timer = setTimeout(start, FIRST_STATUS_MS);
  try {
    await work;
  } finally {
    isOver = true;
    clearTimeout(timer);
    await checking;
  }
}

/** Puts the state of the work where the posts are derived from. */
function publish(top: Step, activity: Activity | undefined): void {
  const { board } = top.request;
  if (activity !== top.request.activity) top.set({ activity });
  const shown = listedSteps(top.request);
  if (board && (activity || isWorthShowing(top.request, shown))) top.set({ board: { ...board, shown } });
}

/** All requests of all processes share one budget, so that cards and results always have room. */
async function mayRefresh({ deps, origin }: Step<OutboxDeps>): Promise<boolean> {
  const { refreshEveryMs } = deps.surfaces.get(origin.surface);
  const [now, owner] = [deps.now(), origin.id];
  const last = await new SharedValue(deps.requests.store, `refresh:${origin.surface}`, LastEdit).change((known) =>
    Math.abs(now - known.at) < refreshEveryMs ? known : { at: now, owner },
  );
  return last.at === now && last.owner === owner;
}
