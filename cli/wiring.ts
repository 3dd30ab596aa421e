import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { terminalSurface } from '../bots/terminal/surface.ts';
import { reasonOf } from '../core/errors.ts';
import { Load } from '../core/request/overload.ts';
import { routable } from '../core/routing/routable.ts';
import { Router } from '../core/routing/router.ts';
import { Tallies } from '../core/routing/tallies.ts';
import type { Runtime } from '../core/runtime.ts';
import { readLabel } from '../core/storage/label.ts';
import type { Store } from '../core/storage/store.ts';
import type { Surface } from '../core/surface.ts';
import { Buckets } from '../core/trace/buckets.ts';
import { redactDue } from '../core/trace/redact.ts';
import { inheritedOf } from './environment.ts';
import { createRecall, openModel } from './models.ts';
import type { Contents, Project } from './project.ts';

/** Encoders that are on the disk load within this. A first download or encoding does not hold messages up. */
const WARM_UP_PATIENCE_MS = 10_000;

export interface Wiring {
  /** The platforms that this process serves, beside the terminal. Their requests go on the queue. */
  surfaces?: Map<string, Surface>;
  now?: () => number;
  /** In place of the project's own. */
  store?: Store;
}

export interface WiredRuntime extends Runtime {
  /** Puts another registry and other skills in place, for every request from its next step on. */
  adopt(contents: Contents): Promise<void>;
  /** Loads the encoders ahead of the first message. */
  warmUp(): void;
}

export async function wire(
  project: Project,
  { surfaces = new Map(), now = Date.now, ...given }: Wiring = {},
): Promise<WiredRuntime> {
  const { secrets, log, variables, dataFolder, confiners } = project;
  for (const problem of project.catalog.problems) log.error(problem);
  const store = given.store ?? (await openStore(project));
  const { restoredAt } = await readLabel(store).catch((error) => store.close().then(() => Promise.reject(error)));
  const buckets = new Buckets(store);
  const recall = createRecall(project);
  const tallies = new Tallies(store);
  const background = new Set<Promise<unknown>>();
  const closing = new AbortController();

  async function partsFor({ registry, catalog }: Contents) {
    const model = await openModel(project, registry.model, store);
    const skills = [...catalog.skills.values()].map(routable);
    const router = new Router({
      ...registry,
      skills,
      withheld: [...catalog.withheld.keys()],
      model,
      recall,
      tallies,
      warn: (message) => log.warn(message),
    });
    return { registry, catalog, model, router, ownFiles: project.ownFilesOf(registry).all };
  }

  const runtime: WiredRuntime = {
    ...(await partsFor(project)),
    adopt: async (contents) => void Object.assign(runtime, await partsFor(contents)),
    warmUp: () => recall.warmUp(WARM_UP_PATIENCE_MS),
    secrets,
    log,
    store,
    now,
    confiners,
    buckets,
    restoredAt,
    load: new Load(),
    workers: new Map(),
    observers: [(request) => buckets.add(request, now())],
    childEnvironment: inheritedOf(variables),
    scratchFolder: join(realpathSync(dataFolder), 'scratch'),
    platforms: [...surfaces.keys()],
    inBackground(work) {
      if (closing.signal.aborted) return;
      const running = work(closing.signal)
        .catch((error) => log.debug(`Background work failed: ${reasonOf(error)}`))
        .finally(() => background.delete(running));
      background.add(running);
    },
    async close() {
      closing.abort();
      await Promise.all(background);
      await Promise.all([
        tallies.sync(),
        buckets.flush(),
        redactDue(runtime).catch(() => {}),
        recall.close(),
        project.close(),
      ]);
      await store.close();
    },
    surface(name) {
      const surface = name === 'terminal' ? terminalSurface : surfaces.get(name);
      if (!surface) throw new Error(`This process does not serve ${name}`);
      return surface;
    },
    enqueue(surface, job) {
      if (!surfaces.has(surface)) return;
      store
        .queue(surface)
        .add(job)
        .catch((error) => log.debug(`A job was left to the sweep: ${reasonOf(error)}`));
    },
  };
  return runtime;
}

/** The clients are imported only when they are used: each takes longer to load than a request takes to run. */
export async function openStore(project: Project): Promise<Store> {
  const { environment, log } = project;
  if (environment.REDIS_URL) return (await import('../core/storage/redis.ts')).openRedis(environment.REDIS_URL, log);
  return (await import('../core/storage/sqlite.ts')).openSqlite(storeFileOf(project));
}

export const storeFileOf = ({ dataFolder }: Project) => join(dataFolder, 'skillbot.db');
