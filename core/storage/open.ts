import { join } from 'node:path';
import type { Logger } from 'pino';
import type { Store } from './store.ts';

export const storeFileIn = (dataFolder: string) => join(dataFolder, 'skillbot.db');

/** The clients are imported only when they are used: each takes longer to load than a request takes to run. */
export async function openStore(redisUrl: string | undefined, dataFolder: string, log: Logger): Promise<Store> {
  if (redisUrl) return (await import('./redis.ts')).openRedis(redisUrl, log);
  return (await import('./sqlite.ts')).openSqlite(storeFileIn(dataFolder));
}
