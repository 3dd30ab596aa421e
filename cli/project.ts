import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { DISCORD } from '../bots/discord/ids.ts';
import { SLACK } from '../bots/slack/ids.ts';
import { TERMINAL } from '../bots/terminal/surface.ts';
import { milliseconds } from '../core/base/duration.ts';
import { ConfigError } from '../core/base/errors.ts';
import type { LoadedProject, SkillbotOptions } from '../core/options.ts';
import { loadProject } from '../core/options.ts';
import { Secrets } from '../core/policy/secrets.ts';
import { createSkillbot } from '../core/skillbot.ts';
import { openStore } from '../core/storage/open.ts';
import type { Setup } from './environment.ts';
import { OWN_SECRETS, parseEnvironment, readVariables } from './environment.ts';
import { createLog } from './log.ts';
import { encodersOf, modelServerOf } from './models.ts';
import { progressBar } from './progress-bar.ts';
import { useProxy } from './proxy.ts';

export const REGISTRY_FILE = 'skills.registry.yaml';

/** The files and the environment, before the store or any platform is connected. */
export interface CliProject extends Setup, LoadedProject {
  options: SkillbotOptions;
  dataFolder: string;
  /** Takes up a changed `.env`. */
  rereadSecrets(): void;
}

export interface ProjectFlags {
  registry?: string | undefined;
  /** A server that connects to a platform logs JSON. */
  serving?: boolean;
  variables?: NodeJS.ProcessEnv;
  logOutput?: { write(text: string): unknown };
}

export const registryFileOf = (options: ProjectFlags) => resolve(options.registry ?? REGISTRY_FILE);

export function readSetup(options: ProjectFlags): Setup {
  const home = dirname(registryFileOf(options));
  const variables = readVariables(home, options.variables ?? process.env);
  const environment = parseEnvironment(variables);
  const secrets = new Secrets(variables);
  secrets.take(OWN_SECRETS);
  const logsJson = options.serving && (environment.SLACK_BOT_TOKEN || environment.DISCORD_TOKEN);
  const log = createLog(
    environment.LOG_LEVEL,
    logsJson ? 'json' : 'plain',
    secrets,
    options.logOutput ?? process.stderr,
  );
  return { home, variables, environment, secrets, log };
}

export const SURFACE_IDS = [SLACK, DISCORD, TERMINAL.ids];

/** `given` goes before what the environment says. */
export async function openProject(flags: ProjectFlags, given: SkillbotOptions = {}): Promise<CliProject> {
  const file = registryFileOf(flags);
  if (!existsSync(file)) {
    throw new ConfigError(`There is no ${file}. Run "skillbot init" to make one, or name yours with --registry.`);
  }
  const setup = readSetup(flags);
  setup.dispatcher = await useProxy(setup);
  const { home, variables, environment, secrets, log } = setup;
  const options: SkillbotOptions = {
    home,
    variables,
    secrets,
    log,
    registry: file,
    surfaces: [TERMINAL],
    otherSurfaces: SURFACE_IDS,
    dataFolder: environment.SKILLBOT_DATA_DIR,
    store: environment.REDIS_URL,
    model: modelServerOf(setup),
    encoders: encodersOf(setup),
    onProgress: progressBar(log),
    leaseMs: environment.SKILLBOT_LEASE ? milliseconds(environment.SKILLBOT_LEASE) : undefined,
    ...given,
  };
  const loaded = await loadProject(options);
  const rereadSecrets = () => secrets.know(readVariables(home, flags.variables ?? process.env));
  return {
    ...setup,
    ...loaded,
    options: { ...options, loaded },
    dataFolder: loaded.project.options.dataFolder,
    rereadSecrets,
  };
}

export const openBot = ({ options }: CliProject) => createSkillbot(options);

/** For a command that works on the store itself. */
export const storeOf = ({ environment, dataFolder, log }: CliProject) =>
  openStore(environment.REDIS_URL, dataFolder, log);
