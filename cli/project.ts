import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Logger } from 'pino';
import { ConfigError, reasonOf } from '../core/errors.ts';
import { type Confiners, findConfiners } from '../core/policy/sandbox.ts';
import { Secrets } from '../core/policy/secrets.ts';
import { Modules } from '../core/skill/bodies/module.ts';
import { type Catalog, loadCatalog } from '../core/skill/catalog.ts';
import { installDependencies } from '../core/skill/dependencies.ts';
import { learnedFile } from '../core/skill/learned.ts';
import { McpServers } from '../core/skill/mcp/servers.ts';
import type { OwnFiles } from '../core/skill/own-files.ts';
import { type Registry, readRegistry } from '../core/skill/registry.ts';
import {
  type Environment,
  inheritedOf,
  installerEnvironment,
  OWN_SECRETS,
  parseEnvironment,
  readVariables,
  type Variables,
} from './environment.ts';
import { createLog } from './log.ts';

export const REGISTRY_FILE = 'skills.registry.yaml';

/** This file runs from `dist/cli` when built, and from `cli` under test. */
export const PACKAGE_ROOT = fileURLToPath(new URL(import.meta.url.endsWith('.ts') ? '..' : '../..', import.meta.url));

export const BUILT_IN_SKILLS = join(PACKAGE_ROOT, 'skills/');

/** What the environment says. */
export interface Setup {
  /** The registry's folder. */
  home: string;
  variables: Variables;
  environment: Environment;
  secrets: Secrets;
  log: Logger;
}

/** What the registry and the skills' folders say. */
export interface Contents {
  registry: Registry;
  catalog: Catalog;
}

/** The files and the environment, before the store or any platform is connected. */
export interface Project extends Setup, Contents {
  dataFolder: string;
  confiners(): Confiners;
  ownFilesOf(registry: Registry): OwnFiles;
  /** Throws if the registry is broken. */
  reread(previous: Catalog): Promise<Contents>;
  /** What is wrong with code that was edited since it was first read. */
  brokenCode(catalog: Catalog): Promise<string[]>;
  onToolsChanged(listener: () => void): void;
  close(): Promise<void>;
}

export interface ProjectOptions {
  registry?: string | undefined;
  /** A server that connects to a platform logs JSON. */
  serving?: boolean;
  variables?: NodeJS.ProcessEnv;
  logOutput?: { write(text: string): unknown };
}

export const registryFileOf = (options: ProjectOptions) => resolve(options.registry ?? REGISTRY_FILE);

export function readSetup(options: ProjectOptions): Setup {
  const home = dirname(registryFileOf(options));
  const variables = readVariables(home, options.variables ?? process.env);
  const environment = parseEnvironment(variables);
  const secrets = new Secrets(variables);
  secrets.take(OWN_SECRETS);
  const isServer = options.serving && (environment.SLACK_BOT_TOKEN || environment.DISCORD_TOKEN);
  const log = createLog(
    environment.LOG_LEVEL,
    isServer ? 'json' : 'plain',
    secrets,
    options.logOutput ?? process.stderr,
  );
  return { home, variables, environment, secrets, log };
}

export async function openProject(options: ProjectOptions): Promise<Project> {
  const file = registryFileOf(options);
  if (!existsSync(file)) {
    throw new ConfigError(`There is no ${file}. Run "skillbot init" to make one, or name yours with --registry.`);
  }
  const setup = readSetup(options);
  const { home, variables, environment, secrets } = setup;
  const dataFolder = resolve(home, environment.SKILLBOT_DATA_DIR);
  try {
    mkdirSync(dataFolder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new ConfigError(
      `Cannot make the data folder: ${reasonOf(error)}. Set SKILLBOT_DATA_DIR to a writable place.`,
    );
  }
  const modules = new Modules(join(dataFolder, 'compiled'));
  let toolsChanged = () => {};
  let found: Confiners | undefined;
  const confiners = () => {
    found ??= findConfiners(variables.PATH ?? '');
    return found;
  };
  function ownFilesOf({ paths: skills }: Registry): OwnFiles {
    const code = [
      join(home, 'node_modules'),
      BUILT_IN_SKILLS,
      join(PACKAGE_ROOT, 'dist'),
      join(PACKAGE_ROOT, 'node_modules'),
    ];
    return {
      code,
      skills,
      all: [file, learnedFile(home), join(home, '.env'), dataFolder, ...skills, ...code, '/proc'],
    };
  }
  const machine = { home, environment: inheritedOf(variables), confiners, ownFilesOf };
  const servers = new McpServers({ ...machine, log: setup.log, onToolsChanged: () => toolsChanged() }, secrets);

  async function read(previous?: Catalog): Promise<Contents> {
    const registry = readRegistry(file);
    if (previous) secrets.know(readVariables(home, options.variables ?? process.env));
    const catalog = await loadCatalog({
      registry,
      previous,
      builtIn: BUILT_IN_SKILLS,
      imported: await servers.skills(registry),
      modules,
      install: (folder) => installDependencies(folder, installerEnvironment(variables)),
      secrets,
      programPath: variables.PATH ?? '',
      environment: environment.SKILLBOT_ENV,
      hasModel: Boolean(environment.OPENAI_API_KEY ?? environment.OPENAI_BASE_URL),
      hasSandbox: () => confiners().bwrap !== undefined,
    });
    return { registry, catalog };
  }

  return {
    ...setup,
    ...(await read()),
    dataFolder,
    confiners,
    ownFilesOf,
    reread: read,
    brokenCode: ({ skills }) => modules.recheck([...skills.values()].map(({ folder }) => folder)),
    onToolsChanged(listener) {
      toolsChanged = listener;
    },
    close: () => servers.close(),
  };
}
