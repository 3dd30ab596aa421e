import { assemble, type Parts } from './assemble.ts';
import { localSurface, Surfaces } from './base/surfaces.ts';
import { type Replay, replay, standIn } from './observe/replay.ts';
import type { Request } from './request/record.ts';
import { openSqlite } from './storage/sqlite.ts';
import type { Store } from './storage/store.ts';

/** Plays a request on a second core, which has a store in memory, the clock of that time, and no platform. */
export async function replayOn(real: Omit<Parts, 'onReleased'>, recorded: Request): Promise<Replay> {
  const offset = recorded.receivedAt - real.now();
  // No platform is asked, so a person is taken to be in its groups unless they were refused.
  const belongs = async () => recorded.outcome?.status !== 'refused';
  const store = copyOnRead(real.store);
  const { conversation, background } = assemble({
    ...real,
    store,
    surfaces: new Surfaces(
      real.config.registry.surfaces.map((ids) => ({ ...localSurface(ids.name), ids, belongs })),
      [],
    ),
    now: () => Math.floor(real.now() + offset),
    restoredAt: 0,
    standIn: (path, frozen) => standIn(recorded, path, frozen),
    onReleased() {},
  });
  return replay(conversation, recorded).finally(() => background.close().then(store.close));
}

/** A store in memory, which takes attachments and people's notes from the real one and never writes to it. */
function copyOnRead(real: Store): Store {
  const own = openSqlite(':memory:');
  return {
    ...own,
    async get(key) {
      const found = /^(file|memory):/.test(key) && !(await own.get(key)) ? await real.get(key) : undefined;
      if (found) await own.commit([{ key, version: 0, value: found.value }]);
      return own.get(key);
    },
  };
}
