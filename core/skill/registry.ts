import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { Duration, milliseconds } from '../base/duration.ts';
import { CHANNEL_ADVICE, isGroup, isId, isProgram, type SurfaceIds } from '../base/ids.ts';
import type { Path } from '../base/json.ts';
import { referencesIn, stringsIn } from '../base/template.ts';
import { unknown, type YamlFile } from '../base/yaml-file.ts';
import { Roles } from '../policy/roles.ts';
import { ArgumentRule, type Rule, ruleFields, rulesIn } from '../policy/rules.ts';
import { ClientSettings, checkDoors, DoorName, HookSettings, programsOf } from './doors.ts';
import { ApiSettings, ServerSettings, SourceName } from './import/settings.ts';
import { type Learned, readLearned } from './learned.ts';
import { Manifest, SkillName, TEXT_PATHS } from './manifest.ts';

/** A platform may redeliver for up to a day, and the ledger must outlive that. */
const MIN_RETENTION = '2d';

/** A heading with nothing under it reads as null. */
const section = <T extends z.ZodType>(schema: T) => z.preprocess((value) => value ?? {}, schema).prefault({});

const Override = Manifest.omit({ name: true })
  .partial()
  .extend({
    ...ruleFields,
    rules: z.array(ArgumentRule).optional(),
    enabled: z.union([z.boolean(), z.array(z.string())]).optional(),
  });
export type Override = z.infer<typeof Override>;

const Id = z.string('expected an id with its platform in front, as in PLATFORM:ID');

const TimeZone = z.string().refine((timeZone) => {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}, 'expected a time zone such as Europe/Berlin');

const Score = z.number().min(0).max(1);

export const RegistryFile = z.strictObject({
  paths: z.array(z.string()).optional(),
  retention: Duration.refine(
    (text) => milliseconds(text) >= milliseconds(MIN_RETENTION),
    `must be at least ${MIN_RETENTION}`,
  ).default('30d'),
  roles: section(z.record(z.string().regex(/^[\w-]+$/, 'use letters, digits, - and _'), z.array(Id))),
  people: section(z.record(z.string(), z.array(Id))),
  approvals: section(z.strictObject({ channels: z.array(Id).default([]) })),
  time_zones: section(z.record(z.string(), TimeZone)),
  mcp: section(z.record(SourceName, ServerSettings)),
  openapi: section(z.record(SourceName, ApiSettings)),
  hooks: section(z.record(DoorName, HookSettings)),
  clients: section(z.record(DoorName, ClientSettings)),
  groups: section(z.record(z.string(), z.strictObject({ description: z.string() }))),
  routing: section(
    z.strictObject({
      always_ask_model: z.boolean().default(false),
      gap: Score.optional(),
      floor: Score.optional(),
      pairs: z.array(z.strictObject({ skills: z.tuple([SkillName, SkillName]), gap: Score })).default([]),
      out_of_scope_cases: z.array(z.string()).default([]),
    }),
  ),
  model: section(
    z.strictObject({
      timeout: Duration.default('40s'),
      context: z.int().min(2048).default(4096),
      concurrency: z.int().min(1).optional(),
      temperature: z.number().nullable().optional(),
      token_limit_field: z.enum(['max_tokens', 'max_completion_tokens']).optional(),
      reasoning_effort: z.enum(['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']).optional(),
      thinking_tokens: z.int().min(0).default(2000),
    }),
  ),
  limits: section(
    z.strictObject({
      steps: z.int().min(1).default(8),
      tokens: z.int().min(1).default(50_000),
      time: Duration.default('10m'),
      per_person: z.int().min(1).default(100),
      per_hook: z.int().min(1).default(30),
      per_skill: z.int().min(1).default(128),
      queue: z.int().min(1).default(10_000),
    }),
  ),
  audit: section(z.strictObject({ retention: Duration.optional() })),
  trace: section(z.strictObject({ content: z.enum(['full', 'shape']).default('full') })),
  skills: section(z.record(z.string(), section(Override))),
});

/** The operator's configuration: `skills.registry.yaml`. */
export interface Registry extends Omit<z.infer<typeof RegistryFile>, 'paths' | 'roles' | 'people'> {
  source: YamlFile;
  file: string;
  /** The folder that relative paths start from. */
  home: string;
  paths: string[];
  /** The OpenAPI files, and those that they refer to. They are known once the skills are loaded. */
  specs: string[];
  roles: Roles;
  /** Every surface whose ids it may hold, connected or not. */
  surfaces: SurfaceIds[];
  /** Those that it has the bot post in. */
  channels: string[];
  learned: Map<string, Learned>;
}

/** What an empty registry says. */
export const defaultSettings = () => RegistryFile.parse({});

/** Throws a `ConfigError` on any fault, since the file holds the permissions. */
export function readRegistry(source: YamlFile, surfaces: SurfaceIds[]): Registry {
  const { file } = source;
  source.keepAsText(source.keysAt(['skills']).flatMap((name) => TEXT_PATHS.map((path) => ['skills', name, ...path])));
  source.keepAsText(
    source.keysAt(['mcp']).flatMap((name) => ['command', 'env', 'headers'].map((key) => ['mcp', name, key])),
  );
  source.keepAsText(source.keysAt(['openapi']).map((name) => ['openapi', name, 'headers']));
  const written = source.parse(RegistryFile);
  const home = dirname(file);
  const roles = new Roles(written.roles, written.people, surfaces, programsOf(written));
  checkIds(source, written, surfaces);
  checkDoors(source, written, surfaces);
  const accounts = Object.entries(written.people).flatMap(([name, own]) => own.map((account) => ({ name, account })));
  const shared = accounts.find(({ name, account }) =>
    accounts.some((other) => other.account === account && other.name !== name),
  );
  if (shared) throw source.error(['people', shared.name], `${shared.account} is listed for two people. Keep one`);
  for (const [name, override] of Object.entries(written.skills)) {
    checkRoles(source, roles, { rule: override, path: ['skills', name] });
    checkChannels(source, surfaces, override.channels, ['skills', name, 'channels']);
    for (const key of ['rules', 'settings'] as const)
      for (const entry of rulesIn(override[key], ['skills', name, key])) checkRoles(source, roles, entry);
  }
  const groups = { ...written.groups };
  for (const kind of ['mcp', 'openapi'] as const) {
    for (const [name, { description, ...rule }] of Object.entries(written[kind])) {
      checkRoles(source, roles, { rule, path: [kind, name] });
      checkChannels(source, surfaces, rule.channels, [kind, name, 'channels']);
      if (description) groups[name] ??= { description };
    }
  }
  for (const [name, { url, headers = {} }] of Object.entries(written.openapi)) {
    for (const [path, template] of stringsIn({ url, headers }, ['openapi', name])) {
      const stranger = referencesIn(template).find((reference) => !/^secrets\.\w+$/.test(reference));
      if (stranger !== undefined)
        throw source.error(
          path,
          `only a secret can be referred to here. Write \${secrets.${stranger.split('.').at(-1)}}`,
        );
    }
  }
  for (const [index, path] of (written.paths ?? []).entries()) {
    if (!existsSync(resolve(home, path))) throw source.error(['paths', index], `there is no folder ${path}. Create it`);
  }
  const doors = [...Object.values(written.hooks), ...Object.values(written.clients)];
  const channels = [...new Set([...written.approvals.channels, ...doors.flatMap(({ channel }) => channel ?? [])])];
  const paths = (written.paths ?? ['skills']).map((path) => resolve(home, path));
  return {
    ...written,
    groups,
    source,
    file,
    home,
    paths,
    specs: [],
    channels,
    roles,
    surfaces,
    learned: readLearned(home),
  };
}

function checkIds(source: YamlFile, written: z.infer<typeof RegistryFile>, surfaces: SurfaceIds[]): void {
  const listed = (section: 'roles' | 'people') =>
    Object.entries(written[section]).flatMap(([name, ids]) =>
      ids.map((id, at): [Path, string] => [[section, name, at], id]),
    );
  const zones = Object.keys(written.time_zones).flatMap((id): [Path, string][] =>
    id === 'default' ? [] : [[['time_zones', id], id]],
  );
  const examples = surfaces.flatMap((surface) => surface.examples).join(', ');
  for (const [path, id] of [...listed('roles'), ...listed('people'), ...zones]) {
    if (path[0] === 'roles' && programsOf(written).has(id)) continue;
    if (isProgram(id) && path[0] === 'roles')
      throw source.error(path, unknown('hook or client', id, [...programsOf(written).keys()]));
    if (!isId(id, 'principal', surfaces)) throw source.error(path, `expected one of ${examples}`);
    if (path[0] !== 'roles' && isGroup(id)) throw source.error(path, 'expected one person’s account, not a group');
  }
  const stranger = written.approvals.channels.findIndex((id) => !isId(id, 'channel', surfaces));
  if (stranger >= 0) throw source.error(['approvals', 'channels', stranger], CHANNEL_ADVICE);
}

export function checkChannels(
  source: YamlFile,
  surfaces: SurfaceIds[],
  channels: string[] | undefined,
  path: Path,
): void {
  const words = ['direct', ...surfaces.flatMap(({ name, isLocal }) => (isLocal ? name : []))];
  const stranger = (channels ?? []).findIndex((id) => !words.includes(id) && !isId(id, 'channel', surfaces));
  if (stranger >= 0) throw source.error([...path, stranger], `${CHANNEL_ADVICE}, or ${words.join(' or ')}`);
}

export function checkRoles(source: YamlFile, roles: Roles, { rule, path }: { rule: Rule; path: Path }): void {
  const { by, escalate } = typeof rule.approval === 'object' ? rule.approval : {};
  const lists: [Path, string[] | undefined][] = [
    [['allow'], rule.allow],
    [['approval', 'by'], by],
    [['approval', 'escalate', 'to'], escalate?.to],
  ];
  for (const [keys, names] of lists) {
    const stranger = names?.find((name) => !roles.knows(name));
    if (stranger !== undefined) {
      const problem = unknown('role', stranger, [...roles.names, ...roles.programs]);
      throw source.error([...path, ...keys], problem.endsWith('?') ? problem : `${problem}, or define it under roles`);
    }
    if (keys[0] === 'approval' && names?.some(isProgram))
      throw source.error([...path, ...keys], 'a hook or a client can never approve. Name people');
  }
}
