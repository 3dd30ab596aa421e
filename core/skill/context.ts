import { bytesOf, keep } from '../attachments.ts';
import { guardFiles } from '../policy/files.ts';
import { guardNetwork } from '../policy/network.ts';
import { offeredTo } from '../policy/permission.ts';
import { runProcess } from '../policy/processes.ts';
import type { Runtime } from '../runtime.ts';
import type { Message } from '../surface.ts';
import { ownHost } from './bodies/http.ts';
import type { SkillContext } from './define.ts';
import type { Scratch } from './scratch.ts';
import type { Skill } from './skill.ts';
import { expand } from './template.ts';

export interface Occasion {
  message: Message;
  key: string;
  settings: unknown;
  signal: AbortSignal;
  progress(text: string): void;
  scratch: Scratch;
}

/** The world as one skill may see it: bounded by its `access`, on behalf of the person who asked. */
export function contextFor(runtime: Runtime, skill: Skill, occasion: Occasion): SkillContext {
  const { message, key, settings, signal, progress, scratch } = occasion;
  const { attachments = [] } = message;
  const { access, http } = skill.manifest;
  const { home } = runtime.registry;
  const listed = (list: string | string[] = []) =>
    [expand(list, { settings: skill.settings }) ?? []].flat(2).map(String);
  const secrets = runtime.secrets.take(access?.secrets ?? []);
  const env = { ...runtime.childEnvironment, ...secrets };
  const onDisk = guardFiles({ home, roots: listed(access?.read), closed: runtime.ownFiles });
  return {
    user: message.user,
    channel: message.channel,
    text: message.text,
    key,
    folder: skill.folder,
    settings,
    secrets,
    signal,
    progress,
    attachments: attachments.map(({ name, size }) => ({ name, size })),
    files: {
      async resolve(path) {
        const attached = attachments.find(({ name }) => name === path || scratch.pathOf(name) === path);
        if (!attached) return onDisk.resolve(path);
        return scratch.put(attached.name, await bytesOf(runtime, message.surface, attached, signal));
      },
      attach: (name, content) =>
        keep(runtime, name, typeof content === 'string' ? Buffer.from(runtime.secrets.mask(content)) : content),
    },
    network: guardNetwork({ hosts: listed(access?.hosts), ownHost: http && ownHost(http), signal }),
    exec: (argv, { cwd = home } = {}) => runProcess(argv, { cwd, env, signal }),
    async skills() {
      const offered = await offeredTo(runtime, message, [...runtime.catalog.skills.values()]);
      return offered.map(({ name, group, manifest, examples, effect }) => ({
        name,
        group,
        description: manifest.description,
        examples: examples.map((example) => example.text),
        needsApproval: Boolean(manifest.approval ?? effect === 'risky'),
      }));
    },
  };
}
