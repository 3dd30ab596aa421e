import { createReadStream } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { SkillError } from '../../base/skill-error.ts';
import { expand } from '../../base/template.ts';
import { datesFor } from '../../base/time/dates.ts';
import type { Activity } from '../../engine/record.ts';
import { modelFor } from '../../model/for-skills.ts';
import { type FileBoundary, type Files, guardFiles, realBoundary } from '../../policy/files.ts';
import { guardNetwork } from '../../policy/network.ts';
import { runProcess } from '../../policy/processes.ts';
import { type Effect, hasEffects } from '../../policy/rules.ts';
import type { Secrets } from '../../policy/secrets.ts';
import { attachmentsOf, outcomeIn } from '../../request/record.ts';
import { ownHost } from '../../skill/bodies/http.ts';
import type { SkillContext } from '../../skill/define.ts';
import type { Services } from '../../skill/services.ts';
import type { Skill } from '../../skill/skill.ts';
import type { GateDeps, GateStep } from '../deps.ts';
import type { Scratch } from './scratch.ts';

const DEFAULT_MEMORY_MB = 1024;

/** One call of a skill's code. */
export interface Occasion {
  settings: unknown;
  signal: AbortSignal;
  scratch: Scratch;
  /** Of the action that runs. Undefined while it is being prepared. */
  terms: { effect: Effect; unconfined?: boolean | undefined } | undefined;
  /** Collects what the result depends on, for a cache: `text`, `timeZone`, real paths, or that it is `volatile`. */
  reads: Set<string>;
  /** Hears that a process or the model gave more than was kept. */
  onCut(): void;
  report(activity: Activity): void;
}

/**
 * The world as one skill may see it: bounded by its `access`, on behalf of the person who asked. It is a class because
 * getters in an object literal would keep each request in memory until a full garbage collection.
 */
export class Context implements SkillContext {
  readonly user: string;
  readonly channel: string;
  readonly key: string;
  readonly folder: string;
  readonly settings: unknown;
  readonly secrets: Record<string, string>;
  readonly previous: SkillContext['previous'];
  readonly attachments: SkillContext['attachments'];
  readonly signal: AbortSignal;
  readonly #step: GateStep;
  readonly #skill: Skill;
  readonly #occasion: Occasion;
  #services: Services | undefined;

  constructor(step: GateStep, skill: Skill, occasion: Occasion) {
    const { deps, origin, request } = step;
    this.#step = step;
    this.#skill = skill;
    this.#occasion = occasion;
    this.user = origin.user;
    this.channel = origin.channel;
    this.key = step.key;
    this.folder = skill.folder;
    this.settings = occasion.settings;
    this.signal = occasion.signal;
    this.secrets = deps.secrets.take(skill.manifest.access?.secrets ?? []);
    this.previous = skill.name === request.skill ? request.basis?.previous : undefined;
    this.attachments = attachmentsOf(request).map(({ name, size }) => ({ name, size }));
    Object.defineProperties(this, OWN_GETTERS);
  }

  // Skills take these out of the context, so none is a method.
  readonly timeZone = () => this.#noting('timeZone', this.#step.deps.directory.timeZoneOf(this.user));
  readonly progress = (text: string) => this.#occasion.report({ progress: String(text) });
  readonly skills: Services['skills'] = (topic) => this.#offered().skills(topic);
  readonly unavailable = () => this.#offered().unavailable();
  readonly permissions = (topic: string) => this.#offered().permissions(topic);

  get text() {
    return this.#noting('text', this.#step.text);
  }
  get now() {
    return this.#noting('now', this.#step.now());
  }
  get results() {
    return this.#noting('volatile', resultsBeside(this.#step));
  }
  get dates() {
    return datesFor(() => this.now, this.timeZone);
  }
  get cacheFolder() {
    return join(this.#step.deps.host.cacheFolder, this.#skill.name);
  }
  get files() {
    return filesFor(this.#step, this.#boundary(), this.#occasion);
  }
  get network() {
    const { access, http } = this.#skill.manifest;
    return guardNetwork({ hosts: this.#listed(access?.hosts), ownHost: http && ownHost(http), signal: this.signal });
  }
  get exec() {
    return execFor(this.#step.deps, this.#skill, { ...this.#boundary(), secrets: this.secrets }, this.#occasion);
  }
  get mask() {
    return maskFor(this.#step.deps.secrets);
  }
  get model() {
    const urgency = { ...this.#step.urgency('subtask'), signal: this.signal };
    const { report, onCut } = this.#occasion;
    return modelFor(this.#step.deps.config.model, urgency, { onDraft: (draft) => report({ draft }), onCut });
  }
  get encode() {
    return this.#step.deps.config.encode;
  }
  get chat() {
    return this.#offered().chat;
  }
  get memory() {
    return this.#declared('memory');
  }
  get schedules() {
    return this.#declared('schedules');
  }
  get history() {
    return this.#declared('history');
  }

  #noting<T>(read: string, value: T): T {
    this.#occasion.reads.add(read);
    return value;
  }

  #listed(list: string | string[] = []): string[] {
    return leavesOf(expand(list, { settings: this.#skill.settings }) ?? []);
  }

  #boundary(): FileBoundary {
    const { config, host } = this.#step.deps;
    const { read, write } = this.#skill.manifest.access ?? {};
    const closed = host.ownFiles().all;
    return { home: config.registry.home, read: this.#listed(read), write: this.#listed(write), closed };
  }

  #offered(): Services {
    const { name, manifest } = this.#skill;
    const channels = this.#listed(manifest.access?.channels);
    this.#services ??= this.#step.deps.hooks.services(this.#step, { skill: name, channels, signal: this.signal });
    return this.#services;
  }

  #declared<Name extends 'memory' | 'schedules' | 'history'>(service: Name): Services[Name] {
    const { name, manifest } = this.#skill;
    if (!manifest.access?.[service]) throw new SkillError('refused', `${name} does not declare access.${service}.`);
    return this.#noting('volatile', this.#offered()[service]);
  }
}

/** So that `{ ...context }` keeps them. Those that need an `access` key would throw there, and are left out. */
const OWN_GETTERS = Object.fromEntries(
  Object.entries(Object.getOwnPropertyDescriptors(Context.prototype))
    .filter(([name, { get }]) => get && !['memory', 'schedules', 'history'].includes(name))
    .map(([name, descriptor]) => [name, { ...descriptor, enumerable: true }]),
);

function maskFor(secrets: Secrets): SkillContext['mask'] {
  function mask(text: string): string;
  function mask(bytes: Buffer): Buffer;
  function mask(value: string | Buffer): string | Buffer {
    return typeof value === 'string' ? secrets.mask(value) : secrets.maskBytes(value);
  }
  return mask;
}

function leavesOf(value: Json): string[] {
  return Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(leavesOf) : [String(value)];
}

function filesFor(
  { deps, origin, request }: GateStep,
  boundary: FileBoundary,
  { scratch, signal, reads }: Occasion,
): Files {
  const onDisk = guardFiles(boundary);
  const files: Files = {
    ...onDisk,
    async resolve(path) {
      const attached = attachmentsOf(request).find(({ name }) => name === path || scratch.pathOf(name) === path);
      if (attached) return scratch.put(attached.name, await files.bytesOf(attached));
      const real = await onDisk.resolve(path);
      reads.add(real);
      return real;
    },
    list() {
      reads.add('volatile');
      return onDisk.list();
    },
    async *read(path) {
      yield* deps.secrets.maskStream(createReadStream(await files.resolve(path), { signal }));
    },
    async attach(name, content) {
      const bytes = Buffer.from(typeof content === 'string' ? deps.secrets.mask(content) : content);
      // Masking would corrupt a file that may be anything.
      if (deps.secrets.maskBytes(bytes) === bytes) return deps.attachments.keep(name, bytes);
      throw new SkillError('refused', `${name} holds one of the bot’s secrets, so it cannot be sent.`);
    },
    bytesOf: (attachment) => deps.attachments.bytesOf(origin.surface, attachment, signal),
    scratch: scratch.open,
  };
  return files;
}

function execFor(
  { host: { environment, confiners }, secrets: vault }: GateDeps,
  { manifest, settings, folder }: Skill,
  { secrets, ...boundary }: FileBoundary & { secrets: Record<string, string> },
  { scratch, signal, terms, onCut }: Occasion,
): SkillContext['exec'] {
  const { access = {}, requires, memory_mb = DEFAULT_MEMORY_MB } = manifest;
  return async (argv, { cwd, input, env, read = [], maxOutputBytes } = {}) => {
    const temporary = await scratch.open();
    const confinement = {
      files: await realBoundary(boundary),
      own: [...(folder ? [await realpath(folder)] : []), ...read],
      scratch: temporary,
      network: expand(access.network ?? false, { settings }) === true,
      machine: access.machine
        ? terms && hasEffects(terms.effect)
          ? ('write' as const)
          : ('read' as const)
        : undefined,
      userHome: environment.HOME ?? '/',
    };
    const confined = requires?.sandbox || !terms?.unconfined;
    const closedIn = confined && confiners().bwrap && !access.machine;
    return runProcess(argv, {
      cwd: await realpath(cwd ?? (access.machine ? boundary.home : temporary)),
      env: { ...environment, ...(closedIn && { HOME: '/tmp', TMPDIR: '/tmp' }), ...secrets, ...env },
      input,
      signal,
      secrets: vault,
      maxOutputBytes,
      onCut,
      memoryBytes: memory_mb * 2 ** 20,
      confiners: confiners(),
      confinement: confined ? confinement : undefined,
    });
  };
}

/** By id, the data of the finished steps of the same chain, plan or sub-agent, unless it is only a part. */
function resultsBeside({ request, path }: GateStep): JsonObject {
  const prefix = path.slice(0, path.lastIndexOf('/') + 1);
  const results = Object.entries(request.steps).flatMap(([other, { result }]) => {
    const [id, outcome] = [other.slice(prefix.length), outcomeIn(result)];
    const data = outcome?.status === 'partial' ? undefined : outcome?.data;
    return other.startsWith(prefix) && !id.includes('/') && data !== undefined ? [[id, data]] : [];
  });
  return Object.fromEntries(results);
}
