import { join } from 'node:path';
import { terminalSurface } from '../bots/terminal/surface.ts';
import { milliseconds } from '../core/duration.ts';
import { ConfigError, reasonOf } from '../core/errors.ts';
import type { Model } from '../core/model/model.ts';
import { Router } from '../core/routing/router.ts';
import type { Runtime } from '../core/runtime.ts';
import type { Store } from '../core/storage/store.ts';
import type { Surface } from '../core/surface.ts';
import { INHERITED } from './environment.ts';
import type { Project } from './project.ts';

// Clients are imported only when they are used: together they take longer to load than a request takes to run.

const OPENAI_URL = 'https://api.openai.com/v1';

export interface Wiring {
  /** The platforms that this process serves, beside the terminal. Their requests go on the queue. */
  surfaces?: Map<string, Surface>;
  now?: () => number;
}

export async function wire(project: Project, { surfaces = new Map(), now = Date.now }: Wiring = {}): Promise<Runtime> {
  const { registry, catalog, secrets, log, variables, dataFolder } = project;
  for (const problem of catalog.problems) log.error(problem);
  const model = await openModel(project);
  const store = await openStore(project);
  const skills = [...catalog.skills.values()];
  return {
    registry,
    catalog,
    secrets,
    log,
    model,
    store,
    now,
    router: new Router({ ...registry, skills, withheld: [...catalog.withheld.keys()], model }),
    childEnvironment: Object.fromEntries(Object.entries(variables).filter(([name]) => INHERITED.includes(name))),
    ownFiles: [registry.file, join(registry.home, '.env'), dataFolder, ...registry.paths, '/proc'],
    surface(name) {
      const surface = name === 'terminal' ? terminalSurface : surfaces.get(name);
      if (!surface) throw new Error(`This process does not serve ${name}`);
      return surface;
    },
    wake(surface, job) {
      if (!surfaces.has(surface)) return;
      store
        .queue(surface)
        .add(job)
        .catch((error) => log.debug(`A job was left to the sweep: ${reasonOf(error)}`));
    },
  };
}

export async function openStore({ environment, dataFolder, log }: Project): Promise<Store> {
  if (environment.REDIS_URL) return (await import('../core/storage/redis.ts')).openRedis(environment.REDIS_URL, log);
  return (await import('../core/storage/sqlite.ts')).openSqlite(join(dataFolder, 'skillbot.db'));
}

async function openModel({ environment, registry, secrets, log }: Project): Promise<Model | undefined> {
  const { OPENAI_API_KEY, OPENAI_BASE_URL, OPENAI_MODEL } = environment;
  if (!OPENAI_API_KEY && !OPENAI_BASE_URL) return undefined;
  const baseUrl = OPENAI_BASE_URL ?? OPENAI_URL;
  const isOpenAi = baseUrl.startsWith(OPENAI_URL);
  if (isOpenAi && !OPENAI_MODEL)
    throw new ConfigError('OPENAI_API_KEY is set without OPENAI_MODEL. Name the model to use.');
  const { timeout, temperature = isOpenAi ? null : 0, token_limit_field } = registry.model;
  const settings = {
    baseUrl,
    // The client insists on a key and a name. llama.cpp looks at neither.
    apiKey: OPENAI_API_KEY ?? 'none',
    model: OPENAI_MODEL ?? 'default',
    timeoutMs: milliseconds(timeout),
    temperature,
    tokenLimitField: token_limit_field ?? (isOpenAi ? 'max_completion_tokens' : 'max_tokens'),
  };
  return (await import('../core/model/openai.ts')).openAiModel(settings, secrets, log);
}
