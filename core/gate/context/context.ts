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
  /** Hears that a process printed more than was kept. */
  onCut(): void;
  report(activity: Activity): void;
}

/** The world as one skill may see it: bounded by its `access`, on behalf of the person who asked. */
export function contextFor(step: GateStep, skill: Skill, occasion: Occasion): SkillContext {
  const { deps, origin, request, key } = step;
  const { settings, signal, report, reads } = occasion;
  const { access = {}, http } = skill.manifest;
  const listed = (list: string | string[] = []) => leavesOf(expand(list, { settings: skill.settings }) ?? []);
  const secrets = deps.secrets.take(access.secrets ?? []);
  const boundary = {
    home: deps.config.registry.home,
    read: listed(access.read),
    write: listed(access.write),
    closed: deps.host.ownFiles().all,
  };
  const services = deps.hooks.services(step, { skill: skill.name, channels: listed(access.channels), signal });
  function declared<Name extends 'memory' | 'schedules' | 'history'>(name: Name): Services[Name] {
    reads.add('volatile');
    if (!access[name]) throw new SkillError('refused', `${skill.name} does not declare access.${name}.`);
    return services[name];
  }
  function mask(text: string): string;
  function mask(bytes: Buffer): Buffer;
  function mask(value: string | Buffer): string | Buffer {
    return typeof value === 'string' ? deps.secrets.mask(value) : deps.secrets.maskBytes(value);
  }
  function now(): number {
    reads.add('now');
    return step.now();
  }
  function timeZone(): Promise<string> {
    reads.add('timeZone');
    return deps.directory.timeZoneOf(origin.user);
  }
  return {
    user: origin.user,
    channel: origin.channel,
    get text() {
      reads.add('text');
      return step.text;
    },
    get now() {
      return now();
    },
    get results() {
      reads.add('volatile');
      return resultsBeside(step);
    },
    timeZone,
    dates: datesFor(now, timeZone),
    key,
    folder: skill.folder,
    cacheFolder: join(deps.host.cacheFolder, skill.name),
    settings,
    secrets,
    signal,
    previous: skill.name === request.skill ? request.basis?.previous : undefined,
    progress: (progress) => report({ progress: String(progress) }),
    attachments: attachmentsOf(request).map(({ name, size }) => ({ name, size })),
    files: filesFor(step, boundary, occasion),
    network: guardNetwork({ hosts: listed(access.hosts), ownHost: http && ownHost(http), signal }),
    exec: execFor(deps, skill, { ...boundary, secrets }, occasion),
    chat: services.chat,
    get memory() {
      return declared('memory');
    },
    get schedules() {
      return declared('schedules');
    },
    get history() {
      return declared('history');
    },
    mask,
    model: modelFor(deps.config.model, { ...step.urgency('subtask'), signal }, (draft) => report({ draft })),
    encode: deps.config.encode,
    skills: services.skills,
    unavailable: services.unavailable,
    permissions: services.permissions,
  };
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
