import { resolve } from 'node:path';
import { type Logger, pino } from 'pino';
import { z } from 'zod';
import * as api from './api.ts';
import { ConfigError } from './base/errors.ts';
import type { SurfaceIds } from './base/ids.ts';
import type { OnProgress } from './base/progress.ts';
import type { Surface } from './base/surface.ts';
import { localSurface } from './base/surfaces.ts';
import { checked } from './inputs.ts';
import type { EncoderSettings } from './model/encoder/encoder.ts';
import type { Model } from './model/model.ts';
import type { ModelServer } from './model/open.ts';
import { Secrets } from './policy/secrets.ts';
import { type Contents, GIVEN_SKILL, type GivenSkill, Project, type ProjectOptions } from './skill/project.ts';
import type { Store } from './storage/store.ts';

export interface SkillbotOptions {
  /** The folder that relative paths start from. Default: the working folder. */
  home?: string;
  /** What a registry file would hold, or the path of one. */
  registry?: ProjectOptions['registry'];
  /** Skills that have no folder. */
  skills?: GivenSkill[];
  /** Whether the built-in skills are on offer. Default: true. */
  builtIns?: boolean;
  /** Where requests come from. Default: the local surface `app`, whose people are `app:NAME`. */
  surfaces?: Surface[];
  /** The surfaces that the registry may name although this process does not serve them. */
  otherSurfaces?: SurfaceIds[];
  /** Where secrets and `PATH` are looked up. The process's own variables are never read. */
  variables?: Record<string, string | undefined>;
  /** Holds the embedded store and compiled skills. Default: `.skillbot`. */
  dataFolder?: string;
  /** The URL of a Redis. Default: the embedded store. */
  store?: string | Store | undefined;
  model?: ModelServer | Model | undefined;
  /** Without any, messages are routed by their words alone. */
  encoders?: EncoderSettings;
  /** Hears how far a download of encoders has come. */
  onProgress?: OnProgress;
  secrets?: Secrets;
  /** Default: warnings and errors, to standard error. */
  log?: Logger;
  now?: () => number;
  /** How long the requests of a process that has died stay stuck. Default: 2400. */
  leaseMs?: number | undefined;
  /** The project, if it has been loaded already from the same options. */
  loaded?: LoadedProject;
}

export interface LoadedProject extends Contents {
  project: Project;
}

const having = (method: string, expected: string) =>
  z.custom((value) => typeof Object(value)[method] === 'function', `expected ${expected}`);
const Body = having('run', 'the result of defineSkill({ run })');

/** What the types say, for a caller in plain JavaScript. The registry and the skills' keys are checked as files are. */
const Options = z
  .strictObject({
    home: z.string(),
    registry: z.union([z.string(), z.looseObject({})]),
    skills: z
      .array(z.looseObject({ name: z.string(), body: Body.optional() }))
      .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'two have the same name'),
    builtIns: z.boolean(),
    surfaces: z.array(having('render', "a Surface, such as localSurface('app')")),
    otherSurfaces: z.array(z.unknown()),
    variables: z.custom((value) => typeof value === 'object'),
    dataFolder: z.string(),
    store: z.union([z.url({ protocol: /^rediss?$/ }), having('commit', 'a Store')], 'expected a redis:// URL'),
    model: z.union([z.looseObject({ baseUrl: z.url() }), having('complete', 'a Model')], 'expected { baseUrl }'),
    encoders: z.unknown(),
    onProgress: z.function(),
    secrets: z.unknown(),
    log: having('warn', 'a pino logger'),
    now: z.function(),
    leaseMs: z.number().min(1000),
    loaded: z.unknown(),
  } satisfies Record<keyof SkillbotOptions, z.ZodType>)
  .partial();

export const surfacesIn = ({ surfaces = [localSurface('app')] }: SkillbotOptions) => surfaces;

/** Reads the registry and the skills, without opening a store. */
export async function loadProject(options: SkillbotOptions): Promise<LoadedProject> {
  checked<z.ZodType>(Options, options, 'options');
  const home = resolve(options.home ?? '.');
  const variables = Object.fromEntries(
    Object.entries(options.variables ?? {}).flatMap(([name, value]) => (value ? [[name, value]] : [])),
  );
  const secrets = options.secrets ?? new Secrets(variables);
  const ids = [...surfacesIn(options).map((surface) => surface.ids), ...(options.otherSurfaces ?? [])];
  const project = new Project({
    home,
    registry: options.registry ?? {},
    skills: options.skills ?? [],
    withBuiltIns: options.builtIns ?? true,
    surfaces: [...new Map(ids.map((each) => [each.name, each])).values()],
    dataFolder: resolve(home, options.dataFolder ?? '.skillbot'),
    variables,
    hasModel: options.model !== undefined,
    api,
    secrets,
    log: options.log ?? pino({ level: 'warn' }, { write: (line) => void process.stderr.write(secrets.mask(line)) }),
  });
  const contents = await project.read();
  // A folder can be mended while the bot runs. A skill in the program's own code cannot.
  const broken = contents.catalog.problems.filter((problem) => problem.startsWith(GIVEN_SKILL));
  if (broken.length > 0) await project.close().then(() => Promise.reject(new ConfigError(broken.join('\n'))));
  return { project, ...contents };
}
