import { reasonOf } from '../errors.ts';
import type { Runtime } from '../runtime.ts';
import { fireDue } from '../schedule/fire.ts';
import { redactDue } from '../trace/redact.ts';
import { advance } from './advance.ts';
import { indexes } from './storage.ts';

const CONCURRENCY = 64;
const SWEEP_EVERY_MS = 250;
const SWEEP_BATCH = 200;

/** Advances one surface's requests until the returned function is called, which waits for those in hand. */
export function startWorker(runtime: Runtime, surface: string): () => Promise<void> {
  const { store, log } = runtime;
  const queue = store.queue(surface);
  const stopWork = queue.work(CONCURRENCY, (key) =>
    advance(runtime, key).catch((error) => log.warn({ key }, `A request will be taken up again: ${reasonOf(error)}`)),
  );

  // The sweep is the only timer. It fires schedules, expiries and retries, and finds the work of lost jobs and dead workers.
  let sweeping: Promise<unknown> | undefined;
  async function sweep(): Promise<void> {
    await fireDue(runtime, surface);
    await redactDue(runtime);
    const keys = await store.range(indexes.due(surface), { to: runtime.now() - SWEEP_EVERY_MS, limit: SWEEP_BATCH });
    await Promise.all(keys.map((key) => queue.add({ id: `${key}-due`, key })));
  }
  const timer = setInterval(() => {
    sweeping ??= sweep()
      .catch((error) => log.debug(`The sweep failed: ${reasonOf(error)}`))
      .finally(() => {
        sweeping = undefined;
      });
  }, SWEEP_EVERY_MS);

  return async () => {
    clearInterval(timer);
    await sweeping;
    await stopWork();
  };
}
