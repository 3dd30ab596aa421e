import { createReadStream } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { bytesOf, keep } from '../attachments.ts';
import { isObject, type Json, type JsonObject } from '../json.ts';
import { Memory } from '../memory/facts.ts';
import { modelFor } from '../model/for-skills.ts';
import type { Urgency } from '../model/model.ts';
import { guardChat } from '../policy/chat.ts';
import { type FileBoundary, type Files, guardFiles, realBoundary } from '../policy/files.ts';
import { guardNetwork } from '../policy/network.ts';
import { hasRole, offeredTo } from '../policy/permission.ts';
import { runProcess } from '../policy/processes.ts';
import { type Effect, hasEffects } from '../policy/rules.ts';
import type { Activity } from '../request/record.ts';
import type { Runtime } from '../runtime.ts';
import { Schedules } from '../schedule/schedules.ts';
import type { Message } from '../surface.ts';
import { datesFor } from '../time/dates.ts';
import { timeZoneOf } from '../time-zone.ts';
import { historyFor } from '../trace/history.ts';
import { ownHost } from './bodies/http.ts';
import type { SkillContext } from './define.ts';
import { SkillError } from './result.ts';
import type { Scratch } from './scratch.ts';
import type { Skill } from './skill.ts';
import { expand } from './template.ts';

const DEFAULT_MEMORY_MB = 1024;

/** One call of a skill's code. */
export interface Occasion {
  message: Message;
  key: string;
  settings: unknown;
  signal: AbortSignal;
  scratch: Scratch;
  /** Of the action that runs. Undefined while it is being prepared. */
  terms: { effect: Effect; unconfined?: boolean | undefined } | undefined;
  previous: SkillContext['previous'];
  urgency: Urgency;
  /** Collects what the result depends on, for a cache: `text`, `timeZone`, real paths, or that it is `volatile`. */
  reads: Set<string>;
  results(): JsonObject;
  /** Hears that a process printed more than was kept. */
  onCut(): void;
  report(activity: Activity): void;
}

/** The world as one skill may see it: bounded by its `access`, on behalf of the person who asked. */
export function contextFor(runtime: Runtime, skill: Skill, occasion: Occasion): SkillContext {
  const { message, key, settings, signal, report, previous, reads } = occasion;
  const { access = {}, http } = skill.manifest;
  const listed = (list: string | string[] = []) => leavesOf(expand(list, { settings: skill.settings }) ?? []);
  const secrets = runtime.secrets.take(access.secrets ?? []);
  const boundary = {
    home: runtime.registry.home,
    read: listed(access.read),
    write: listed(access.write),
    closed: runtime.ownFiles,
  };
  function declared<T>(name: 'memory' | 'schedules' | 'history', service: T): T {
    reads.add('volatile');
    if (!access[name]) throw new SkillError('refused', `${skill.name} does not declare access.${name}.`);
    return service;
  }
  function mask(text: string): string;
  function mask(bytes: Buffer): Buffer;
  function mask(value: string | Buffer): string | Buffer {
    return typeof value === 'string' ? runtime.secrets.mask(value) : runtime.secrets.maskBytes(value);
  }
  function now(): number {
    reads.add('now');
    return runtime.now();
  }
  function timeZone(): Promise<string> {
    reads.add('timeZone');
    return timeZoneOf(runtime, message.user);
  }
  return {
    user: message.user,
    channel: message.channel,
    get text() {
      reads.add('text');
      return message.text;
    },
    get now() {
      return now();
    },
    get results() {
      reads.add('volatile');
      return occasion.results();
    },
    timeZone,
    dates: datesFor(now, timeZone),
    key,
    folder: skill.folder,
    settings,
    secrets,
    signal,
    previous,
    progress: (progress) => report({ progress: String(progress) }),
    attachments: (message.attachments ?? []).map(({ name, size }) => ({ name, size })),
    files: filesFor(runtime, boundary, occasion),
    network: guardNetwork({ hosts: listed(access.hosts), ownHost: http && ownHost(http), signal }),
    exec: execFor(runtime, skill, { ...boundary, secrets }, occasion),
    chat: guardChat(runtime, listed(access.channels), key),
    get memory() {
      return declared('memory', new Memory(runtime, message));
    },
    get schedules() {
      return declared('schedules', new Schedules(runtime, { message, skill: skill.name, stepKey: key, signal }));
    },
    get history() {
      return declared('history', historyFor(runtime, message));
    },
    mask,
    model: modelFor(runtime.model, { ...occasion.urgency, signal }, (draft) => report({ draft })),
    skills: () => skillsFor(runtime, message),
    unavailable: async () =>
      (await hasRole(runtime, message.user, ['admin']))
        ? [...runtime.catalog.withheld].map(([name, reason]) => ({ name, reason }))
        : [],
  };
}

function leavesOf(value: Json): string[] {
  return Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(leavesOf) : [String(value)];
}

function filesFor(runtime: Runtime, boundary: FileBoundary, { message, scratch, signal, reads }: Occasion): Files {
  const onDisk = guardFiles(boundary);
  const files: Files = {
    ...onDisk,
    async resolve(path) {
      const attached = message.attachments?.find(({ name }) => name === path || scratch.pathOf(name) === path);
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
      yield* runtime.secrets.maskStream(createReadStream(await files.resolve(path), { signal }));
    },
    async attach(name, content) {
      const bytes = Buffer.from(typeof content === 'string' ? runtime.secrets.mask(content) : content);
      // Masking would corrupt a file that may be anything.
      if (runtime.secrets.maskBytes(bytes) === bytes) return keep(runtime, name, bytes);
      throw new SkillError('refused', `${name} holds one of the bot’s secrets, so it cannot be sent.`);
    },
    bytesOf: (attachment) => bytesOf(runtime, message.surface, attachment, signal),
  };
  return files;
}

function execFor(
  { childEnvironment, confiners, secrets: vault }: Runtime,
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
      userHome: childEnvironment.HOME ?? '/',
    };
    const confined = requires?.sandbox || !terms?.unconfined;
    const closedIn = confined && confiners().bwrap && !access.machine;
    return runProcess(argv, {
      cwd: await realpath(cwd ?? (access.machine ? boundary.home : temporary)),
      env: { ...childEnvironment, ...(closedIn && { HOME: '/tmp', TMPDIR: '/tmp' }), ...secrets, ...env },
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

async function skillsFor(runtime: Runtime, message: Message): ReturnType<SkillContext['skills']> {
  const offered = await offeredTo(runtime, message, [...runtime.catalog.skills.values()]);
  return offered.map(({ name, group, manifest, examples, reach }) => ({
    name,
    group,
    description: manifest.description,
    examples: examples.map((example) => example.text),
    needsApproval: Boolean(manifest.approval ?? reach === 'risky'),
  }));
}
