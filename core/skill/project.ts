import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Logger } from 'pino';
import type { z } from 'zod';
import { ConfigError, reasonOf } from '../base/errors.ts';
import type { SurfaceIds } from '../base/ids.ts';
import { BUILT_IN_SKILLS, PACKAGE_ROOT } from '../base/package.ts';
import { YamlFile } from '../base/yaml-file.ts';
import { type Confiners, findConfiners } from '../policy/sandbox.ts';
import type { Secrets } from '../policy/secrets.ts';
import { Modules } from './bodies/module.ts';
import { type Catalog, loadCatalog } from './catalog.ts';
import type { SkillDefinition } from './define.ts';
import { installDependencies } from './dependencies.ts';
import { inheritedOf, installerEnvironment, type Variables } from './environment.ts';
import type { SkillFolder } from './folder.ts';
import { joined } from './import/import.ts';
import { learnedFile } from './learned.ts';
import { Manifest } from './manifest.ts';
import { ManifestCache } from './manifest-cache.ts';
import { McpServers } from './mcp/servers.ts';
import { importApi } from './openapi/operations.ts';
import type { OwnFiles } from './own-files.ts';
import { type Registry, type RegistryFile, readRegistry } from './registry.ts';

/** A skill with no folder: the keys of a `skill.yaml`, and in place of an `index.ts` its `body`. */
export type GivenSkill = z.input<typeof Manifest> & { body?: SkillDefinition };

export interface ProjectOptions {
  /** The folder that relative paths start from. */
  home: string;
  /** The registry's file, or what that would hold. */
  registry: string | z.input<typeof RegistryFile>;
  skills: GivenSkill[];
  withBuiltIns: boolean;
  surfaces: SurfaceIds[];
  dataFolder: string;
  variables: Variables;
  hasModel: boolean;
  /** What a skill's code gets when it imports `skillbot`. */
  api: object;
  secrets: Secrets;
  log: Logger;
}

/** What the registry and the skills' folders say. */
export interface Contents {
  registry: Registry;
  catalog: Catalog;
}

/** The skills and their rules, before any store or platform is connected. */
export class Project {
  readonly options: ProjectOptions;
  /** Hears that an MCP server's tools may have changed. */
  onToolsChanged = () => {};
  readonly #modules: Modules;
  readonly #cache: ManifestCache;
  readonly #servers: McpServers;

  constructor(options: ProjectOptions) {
    const { home, dataFolder, variables, secrets, log, api } = options;
    try {
      mkdirSync(dataFolder, { recursive: true, mode: 0o700 });
    } catch (error) {
      throw new ConfigError(
        `Cannot make the data folder: ${reasonOf(error)}. Set SKILLBOT_DATA_DIR to a writable place.`,
      );
    }
    this.options = options;
    this.#modules = new Modules(api, join(dataFolder, 'compiled'));
    this.#cache = new ManifestCache(join(dataFolder, 'compiled', 'manifests.json'));
    const { confiners, ownFilesOf } = this;
    const host = { home, environment: inheritedOf(variables), confiners, ownFilesOf, log };
    this.#servers = new McpServers({ ...host, onToolsChanged: () => this.onToolsChanged() }, secrets);
  }

  /** Throws if the registry is broken. A skill that has broken since `previous` keeps what it had there. */
  async read(previous?: Catalog): Promise<Contents> {
    const { home, registry: given, surfaces, secrets, variables, ...options } = this.options;
    const source =
      typeof given === 'string' ? new YamlFile(resolve(home, given)) : inMemory(join(home, 'registry'), given);
    const written = readRegistry(source, surfaces);
    const [tools, ...apis] = await Promise.all([
      this.#servers.skills(written),
      ...Object.entries(written.openapi).map(([name, settings]) => importApi(name, settings, written, secrets)),
    ]);
    const groups = Object.assign({}, ...apis.map((api) => api.groups), written.groups);
    const registry = { ...written, groups, specs: apis.flatMap(({ files }) => files) };
    const catalog = await loadCatalog({
      registry,
      previous,
      builtIn: options.withBuiltIns ? BUILT_IN_SKILLS : undefined,
      given: options.skills.map(folderOf),
      imported: joined([tools, ...apis]),
      modules: this.#modules,
      cache: this.#cache,
      install: (folder, trust) =>
        installDependencies(folder, installerEnvironment(variables), trust && this.confiners().bwrap),
      secrets,
      programPath: variables.PATH ?? '',
      environment: variables.SKILLBOT_ENV,
      hasModel: options.hasModel,
      hasSandbox: () => this.confiners().bwrap !== undefined,
    });
    return { registry, catalog };
  }

  /** What is wrong with code that was edited since it was first read. */
  brokenCode({ skills }: Catalog): Promise<string[]> {
    return this.#modules.recheck([...skills.values()].map(({ folder }) => folder));
  }

  readonly confiners = (): Confiners => findConfiners(this.options.variables.PATH ?? '');

  readonly ownFilesOf = ({ file, paths: skills }: Registry): OwnFiles => {
    const { home, dataFolder } = this.options;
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
  };

  close(): Promise<void> {
    return this.#servers.close();
  }
}

/** How an error in a skill without a folder begins. */
export const GIVEN_SKILL = 'options.skills.';

/** As a file, so that an error in it is worded as any other. */
const inMemory = (name: string, value: object) => new YamlFile(name, JSON.stringify(value, null, 2));

function folderOf({ body, ...keys }: GivenSkill): SkillFolder {
  const source = inMemory(`${GIVEN_SKILL}${keys.name}`, { group: 'app', ...keys });
  return { folder: '', source, manifest: source.parse(Manifest), ...(body && { definition: body }) };
}
