import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { Surfaces } from './base/surfaces.ts';
import { openModel } from './model/open.ts';
import { loadProject, type SkillbotOptions, surfacesIn } from './options.ts';
import type { Config } from './request/config.ts';
import { Recall } from './routing/recall/recall.ts';
import { routable } from './routing/routable.ts';
import { Router } from './routing/router.ts';
import { Tallies } from './routing/tallies.ts';
import { inheritedOf } from './skill/environment.ts';
import type { Contents } from './skill/project.ts';
import { readLabel } from './storage/label.ts';
import { openStore } from './storage/open.ts';

export const DEFAULT_LEASE_MS = 2400;
const NO_ENCODERS = { names: [], hubUrl: '', cacheFolder: '', endpoint: { baseUrl: '', apiKey: '' } };

/** Opens what the options name: the project, the store, the model and the encoders. */
export async function openResources(options: SkillbotOptions) {
  const { project, ...contents } = options.loaded ?? (await loadProject(options));
  const { secrets, log, variables, dataFolder } = project.options;
  for (const problem of contents.catalog.problems) log.error(problem);

  const store = typeof options.store === 'object' ? options.store : await openStore(options.store, dataFolder, log);
  const { restoredAt } = await readLabel(store).catch((error) => store.close().then(() => Promise.reject(error)));
  const recall = new Recall(options.encoders ?? NO_ENCODERS, secrets, log, options.onProgress);
  const tallies = new Tallies(store);

  async function configOf({ registry, catalog }: Contents): Promise<Config> {
    const given = options.model;
    const model = given && 'baseUrl' in given ? await openModel(given, registry.model, { store, secrets, log }) : given;
    const [skills, withheld] = [[...catalog.skills.values()].map(routable), [...catalog.withheld.keys()]];
    const router = new Router({
      ...registry,
      skills,
      withheld,
      model,
      recall,
      tallies,
      warn: (text) => log.warn(text),
    });
    return { registry, catalog, model, router, encode: recall.encode };
  }
  const config = await configOf(contents);
  const host = {
    environment: inheritedOf(variables),
    confiners: project.confiners,
    ownFiles: () => project.ownFilesOf(config.registry),
    scratchFolder: join(realpathSync(dataFolder), 'scratch'),
    cacheFolder: join(realpathSync(dataFolder), 'cache'),
  };
  const { now = Date.now, leaseMs = DEFAULT_LEASE_MS } = options;

  return {
    parts: { config, store, surfaces: new Surfaces(surfacesIn(options)), host, secrets, log, now, leaseMs, restoredAt },
    project,
    recall,
    reload: async () => void Object.assign(config, await configOf(await project.read(config.catalog))),
    async close() {
      await Promise.all([tallies.sync(), recall.close(), project.close()]);
      await store.close();
    },
  };
}

export type Resources = Awaited<ReturnType<typeof openResources>>;
