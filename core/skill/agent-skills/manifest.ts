import { basename, dirname, join } from 'node:path';
import { parseDocument } from 'yaml';
import { abridge } from '../../base/content.ts';
import { ConfigError } from '../../base/errors.ts';
import { digest } from '../../base/json.ts';
import { REQUEST_FORMAT } from '../../base/shape.ts';
import { readText } from '../../base/yaml-file.ts';
import type { Manifest } from '../manifest.ts';

export const AGENT_SKILL_FILE = 'SKILL.md';
const FRONT_MATTER = /^\s*---[ \t]*\r?\n(.*?)\r?\n---[ \t]*(?:\r?\n|$)/s;
/** A longer name is cut, and ends in a digest. */
const MAX_NAME_LENGTH = 31;
const ONE_LINE = 200;

export const bodyOf = (text: string) => text.replace(FRONT_MATTER, '').trim();

/**
 * Reads a folder in the Agent Skills format as a sub-agent. Only the name and the description are used, and read
 * leniently.
 */
export function readAgentSkill(folder: string, roots: string[]): Manifest {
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
    group: groupOf(folder, roots) ?? name,
    description: abridge(description, ONE_LINE),
    ...(description.length > ONE_LINE && { when: abridge(description, 5 * ONE_LINE) }),
    input: { type: 'object', required: ['task'], properties: { task: { type: 'string', format: REQUEST_FORMAT } } },
    agent: { prompt: AGENT_SKILL_FILE },
  };
}

/** The nearest folder above it that someone has named. Folders that were only dropped in have nothing in common. */
function groupOf(folder: string, roots: string[]): string | undefined {
  const above = dirname(folder);
  if (roots.includes(above) || roots.includes(folder)) return undefined;
  return basename(above) === 'skills' ? groupOf(above, roots) : basename(above);
}
