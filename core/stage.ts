import { assemble, type Parts } from './assemble.ts';
import { surfaceOf } from './base/ids.ts';
import type { Origin, Surface } from './base/surface.ts';
import { localSurface, Surfaces } from './base/surfaces.ts';
import type { DryRun } from './base/trace.ts';
import { dryRun, holdBack } from './observe/dry-run.ts';
import { type Replay, replay, type Stage, standIn } from './observe/replay.ts';
import type { PostDeps } from './posts/post.ts';
import type { Request } from './request/record.ts';
import { openSqlite } from './storage/sqlite.ts';
import type { Store } from './storage/store.ts';

type Real = Omit<Parts, 'onReleased'>;

export function replayOn(real: Real, recorded: Request): Promise<Replay> {
  const offset = recorded.receivedAt - real.now();
  const setting: Setting = {
    now: () => Math.floor(real.now() + offset),
    // No platform is asked, so a person is taken to be in its groups unless they were refused.
    belongs: async () => recorded.outcome?.status !== 'refused',
    standIn: (path, frozen) => standIn(recorded, path, frozen),
  };
  return onStage(real, setting, (deps) => replay(deps, recorded));
}

export function dryRunOn(real: Real, origin: Origin, text: string): Promise<DryRun> {
  // Where this process has no connection, a person is taken to be a full member and in no other group.
  const belongs: Surface['belongs'] = async (user, group) =>
    real.surfaces.find(surfaceOf(user))?.belongs(user, group) ?? group.endsWith(':members');
  return onStage(real, { now: real.now, belongs, standIn: holdBack }, (deps) => dryRun(deps, origin, text));
}

type Setting = Required<Pick<Parts, 'now' | 'standIn'>> & Pick<Surface, 'belongs'>;

/** Works on a second core, which has a store in memory and no platform. */
async function onStage<T>(real: Real, { belongs, ...setting }: Setting, work: (deps: Stage & PostDeps) => Promise<T>) {
  const store = copyOnRead(real.store);
  const surfaces = real.config.registry.surfaces.map((ids) => ({ ...localSurface(ids.name), ids, belongs }));
  const { conversation, background } = assemble({
    ...real,
    ...setting,
    store,
    surfaces: new Surfaces(surfaces, []),
    restoredAt: 0,
    onReleased() {},
  });
  return work({ ...conversation, now: setting.now }).finally(() => background.close().then(store.close));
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
