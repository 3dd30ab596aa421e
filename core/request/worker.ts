import { reasonOf } from '../errors.ts';
import type { Runtime } from '../runtime.ts';
import { fireDue } from '../schedule/fire.ts';
import { reportUnreadable } from '../storage/records.ts';
import { redactDue } from '../trace/redact.ts';
import { advance, advanceFrom, advanceUnder } from './advance.ts';
import { Lease } from './lease.ts';
import { tellAdmins } from './posts/admins.ts';
import { indexes } from './storage.ts';

/** One skill can hold two of these shares: one running and one waiting. */
const SHARES = 8;
const SWEEP_EVERY_MS = 250;
const SWEEP_BATCH = 200;

/** Advances one surface's requests until the returned function is called, which waits for those in hand. */
export function startWorker(runtime: Runtime, surface: string): () => Promise<void> {
  const { store, log } = runtime;
  const slots = SHARES * runtime.registry.limits.per_skill;
  const queue = store.queue(surface);
  const inHand = new Set<Promise<void>>();

  function hold(key: string, work: Promise<void>): Promise<void> {
    const held = work
      .catch((error) => log.warn({ key }, `A request will be taken up again: ${reasonOf(error)}`))
      .finally(() => inHand.delete(held));
    inHand.add(held);
    return held;
  }

  const stopWork = queue.work(slots, (key) => hold(key, advance(runtime, key)));
  runtime.workers.set(surface, {
    hasRoom: () => inHand.size < slots,
    start: (snapshot, owner) =>
      void hold(
        snapshot.key,
        owner ? advanceUnder(new Lease(runtime, owner, snapshot)) : advanceFrom(runtime, snapshot),
      ),
  });

  // The sweep is the only timer. It fires schedules, expiries and retries, and finds the work of lost jobs and dead workers.
  let sweeping: Promise<unknown> | undefined;
  async function enqueueDue(): Promise<void> {
    const keys = await store.range(indexes.due(surface), { to: runtime.now() - SWEEP_EVERY_MS, limit: SWEEP_BATCH });
    await Promise.all(keys.map((key) => queue.add({ id: `${key}-due`, key })));
  }
  function tell(news: string): Promise<void> {
    log.error(news);
    return tellAdmins(runtime, [news]);
  }
  let trouble = '';
  const timer = setInterval(() => {
    sweeping ??= Promise.allSettled([
      enqueueDue(),
      fireDue(runtime, surface),
      redactDue(runtime),
      reportUnreadable(store, tell),
    ]).then((parts) => {
      const now = parts.flatMap((part) => (part.status === 'rejected' ? reasonOf(part.reason) : [])).at(-1) ?? '';
      if (now && now !== trouble) log.warn(`The sweep failed: ${now}`);
      [trouble, sweeping] = [now, undefined];
    });
  }, SWEEP_EVERY_MS);

  return async () => {
    clearInterval(timer);
    runtime.workers.delete(surface);
    await Promise.all([sweeping, stopWork()]);
    await Promise.all(inHand);
  };
}
