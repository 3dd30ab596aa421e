import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import type { Queue } from './store.ts';

/** Shorter than the time after which a silent socket is given up. */
const WAIT_S = 4;
const PAUSE_AFTER_ERROR_MS = 250;
/** Added to the score of a job that is not urgent. It is more than any time. */
const BEHIND = 1e13;

/** Jobs in a sorted set. One that is taken by a process that dies is lost, and the sweep brings its work back. */
export function redisQueue(redis: Redis, set: string, report: (error: Error) => void): Queue {
  return {
    async add({ id, key, urgent }) {
      await redis.zadd(set, 'NX', performance.timeOrigin + performance.now() + (urgent ? 0 : BEHIND), `${id} ${key}`);
    },
    work(concurrency, handle) {
      // Waiting for a job blocks a connection.
      const own = redis
        .duplicate({
          lazyConnect: false,
          enableOfflineQueue: true,
          enableAutoPipelining: false,
          commandTimeout: 2000 * WAIT_S,
        })
        .on('error', report);
      const running = new Map<string, Promise<void>>();
      let isStopped = false;
      let onRoom = () => {};

      async function take(): Promise<void> {
        const [, first] = (await own.bzpopmin(set, WAIT_S)) ?? [];
        const room = concurrency - running.size - 1;
        const more = first && room > 0 ? await own.zpopmin(set, room) : [];
        for (const job of [first ?? [], more.filter((_, at) => at % 2 === 0)].flat()) {
          if (running.has(job) || isStopped) continue;
          const work = handle(job.slice(job.indexOf(' ') + 1)).finally(() => {
            running.delete(job);
            onRoom();
          });
          running.set(job, work);
        }
      }
      void (async () => {
        while (!isStopped) {
          if (running.size >= concurrency)
            await new Promise<void>((resolve) => {
              onRoom = resolve;
            });
          // The connection reports its own faults.
          else await take().catch(() => sleep(PAUSE_AFTER_ERROR_MS));
        }
      })();
      return async () => {
        isStopped = true;
        own.disconnect();
        await Promise.all(running.values());
      };
    },
  };
}
