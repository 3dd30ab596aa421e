import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Logger } from 'pino';
import { ConfigError, reasonOf } from '../core/errors.ts';
import { Secrets } from '../core/policy/secrets.ts';
import { Modules } from '../core/skill/bodies/module.ts';
import { type Catalog, loadCatalog } from '../core/skill/catalog.ts';
import { type Registry, readRegistry } from '../core/skill/registry.ts';
import { type Environment, OWN_SECRETS, parseEnvironment, readVariables, type Variables } from './environment.ts';
import { createLog } from './log.ts';

export const REGISTRY_FILE = 'skills.registry.yaml';

/** This file runs from `dist/cli` when built, and from `cli` under test. */
export const PACKAGE_ROOT = fileURLToPath(new URL(import.meta.url.endsWith('.ts') ? '..' : '../..', import.meta.url));

/** What the files and the environment say, before anything is connected. */
export interface Project {
  registry: Registry;
  catalog: Catalog;
  variables: Variables;
  environment: Environment;
  dataFolder: string;
  secrets: Secrets;
  log: Logger;
}

export interface ProjectOptions {
  registry?: string | undefined;
  /** A server that connects to a platform logs JSON, and more of it. */
  serving?: boolean;
  variables?: NodeJS.ProcessEnv;
  logOutput?: { write(text: string): unknown };
}

export async function openProject(options: ProjectOptions): Promise<Project> {
  const file = resolve(options.registry ?? REGISTRY_FILE);
  if (!existsSync(file)) {
    throw new ConfigError(`There is no ${file}. Run "skillbot init" to make one, or name yours with --registry.`);
  }
  const variables = readVariables(dirname(file), options.variables ?? process.env);
  const environment = parseEnvironment(variables);
  const registry = readRegistry(file);
  const secrets = new Secrets(variables);
  secrets.take(OWN_SECRETS);
  const isServer = options.serving && (environment.SLACK_BOT_TOKEN || environment.DISCORD_TOKEN);
  const level = environment.LOG_LEVEL ?? (isServer ? 'info' : 'warn');
  const log = createLog(level, isServer ? 'json' : 'plain', secrets, options.logOutput ?? process.stderr);

  const dataFolder = resolve(registry.home, environment.SKILLBOT_DATA_DIR);
  try {
    mkdirSync(dataFolder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new ConfigError(
      `Cannot make the data folder: ${reasonOf(error)}. Set SKILLBOT_DATA_DIR to a writable place.`,
    );
  }
  const modules = new Modules(join(dataFolder, 'compiled'));
  const builtIn = join(PACKAGE_ROOT, 'skills');
  const catalog = await loadCatalog({ registry, builtIn, modules, secrets, programPath: variables.PATH ?? '' });
  return { registry, catalog, variables, environment, dataFolder, secrets, log };
}
