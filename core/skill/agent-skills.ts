import { readdirSync } from 'node:fs';
import { readFile, realpath } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { join as quote } from 'shlex';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { abridge } from '../base/content.ts';
import { ConfigError } from '../base/errors.ts';
import { digest } from '../base/json.ts';
import { REQUEST_FORMAT, zodShape } from '../base/shape.ts';
import { SkillError } from '../base/skill-error.ts';
import { readText } from '../base/yaml-file.ts';
import { piecesOf } from '../model/budget.ts';
import { within } from '../policy/files.ts';
import type { Body } from './bodies/body.ts';
import { vectorOf } from './bodies/script.ts';
import type { Manifest } from './manifest.ts';
import { isGenerated, Skill } from './skill.ts';

export const AGENT_SKILL_FILE = 'SKILL.md';
const FRONT_MATTER = /^\s*---[ \t]*\r?\n(.*?)\r?\n---[ \t]*(?:\r?\n|$)/s;
const MAX_NAME_LENGTH = 31;
const ONE_LINE = 200;
const PAGE_TOKENS = 1000;
const MAX_LISTED_FILES = 40;

export const bodyOf = (text: string) => text.replace(FRONT_MATTER, '').trim();

/**
 * Reads a folder in the Agent Skills format as a sub-agent. Only the name and the description are used, and read
 * leniently.
 */
export function readAgentSkill(folder: string): Manifest {
  const file = join(folder, AGENT_SKILL_FILE);
  const [, head = ''] = FRONT_MATTER.exec(readText(file)) ?? [];
  const document = parseDocument(head, { uniqueKeys: false });
  // Many descriptions hold a colon with no quotes around it, which is not YAML.
  const asWritten = (key: string) =>
    new RegExp(`^${key}:[ \\t]*(?:[>|][-+]?)?(.*(?:\\r?\\n[ \\t]+.*)*)`, 'm').exec(head)?.[1];
  const field = (key: string) =>
    `${(document.errors.length === 0 ? document.get(key) : asWritten(key)) ?? ''}`.replace(/\s+/g, ' ').trim();
  const description = field('description');
  if (!description)
    throw new ConfigError(`${file}:1: there is no description. Add one between two lines of --- at the top.`);

  const given = field('name') || basename(folder);
  const plain = given
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '_')
    .replace(/^[^a-z]+|_$/g, '');
  const name =
    plain && plain.length <= MAX_NAME_LENGTH
      ? plain
      : `${plain.slice(0, MAX_NAME_LENGTH - 5) || 'skill'}_${digest(given).slice(0, 4)}`;
  return {
    name,
    description: abridge(description, ONE_LINE),
    ...(description.length > ONE_LINE && { when: abridge(description, 5 * ONE_LINE) }),
    input: { type: 'object', required: ['task'], properties: { task: { type: 'string', format: REQUEST_FORMAT } } },
    agent: { prompt: AGENT_SKILL_FILE },
  };
}

function filesIn(folder: string, prefix = ''): string[] {
  return readdirSync(join(folder, prefix), { withFileTypes: true })
    .filter((entry) => !isGenerated(entry.name))
    .flatMap((entry) =>
      entry.isDirectory() ? filesIn(folder, join(prefix, entry.name)) : entry.isFile() ? join(prefix, entry.name) : [],
    );
}

const Reading = z.object({ file: z.string().describe('its path in the folder'), page: z.int().min(1).default(1) });
const Running = z.object({
  script: z.string().describe('its path in the folder'),
  arguments: z.array(z.string()).default([]),
});

/** What such a sub-agent can do with its own folder: read a file, and with approval run a script in the sandbox. */
export function toolsOf(parent: Skill, hasSandbox: boolean): Skill[] {
  const { folder, name, override } = parent;
  const files = filesIn(folder).slice(0, MAX_LISTED_FILES);
  const scripts = files.filter((file) => /\.(py|[cm]?js|sh)$/.test(file));
  async function locate(path: string): Promise<string> {
    const real = await realpath(resolve(folder, path)).catch(() => '');
    if (real && within([await realpath(folder)], real)) return real;
    throw new SkillError('not_found', `There is no ${path} in this skill's folder.`);
  }
  function tool(own: Manifest, listed: string[], body: Pick<Body, 'input' | 'prepare' | 'run'>): Skill {
    const { allow, approval, access, timeout, private: hidden } = override;
    const rules =
      own.effect === 'pure' ? {} : JSON.parse(JSON.stringify({ allow, approval, access, timeout, private: hidden }));
    const loaded = {
      body: { ...body, output: undefined, settings: {} },
      instructions: `The folder has: ${listed.join(', ')}`,
    };
    return new Skill({ folder, own, override: rules, learned: undefined }, async () => loaded);
  }

  const read = tool(
    { name: `${name}:read`, description: 'Read a file that your instructions mention', effect: 'pure' },
    files,
    {
      input: zodShape(Reading),
      async run(args) {
        const { file, page } = Reading.parse(args);
        const pages = piecesOf(await readFile(await locate(file), 'utf8'), PAGE_TOKENS);
        return `${file}, page ${page} of ${pages.length}:\n${pages[page - 1] ?? ''}`;
      },
    },
  );
  const run = tool(
    { name: `${name}:run`, description: 'Run a script that your instructions mention', requires: { sandbox: true } },
    scripts,
    {
      input: zodShape(Running),
      async prepare(args) {
        const { script, arguments: rest } = Running.parse(args);
        await locate(script);
        return { action: args, preview: quote([script, ...rest]) };
      },
      async run(args, { exec, files: given, attachments }) {
        const { script, arguments: rest } = Running.parse(args);
        await locate(script);
        await Promise.all(attachments.map((attachment) => given.resolve(attachment.name)));
        const result = await exec([...vectorOf(script, folder), ...rest]);
        if (result.exit_code !== 0)
          throw new SkillError('invalid', `${script} exited with code ${result.exit_code}.`, result);
        return result;
      },
    },
  );
  return [read, ...(hasSandbox && scripts.length > 0 ? [run] : [])];
}
