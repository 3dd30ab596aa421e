import { z } from 'zod';
import { abridge } from '../../base/content.ts';
import { reasonOf } from '../../base/errors.ts';
import { digest, JsonObject } from '../../base/json.ts';
import { bounded, jsonShape } from '../../base/shape.ts';
import { snakeCase } from '../../base/words.ts';
import { hasEffects } from '../../policy/rules.ts';
import type { Body } from '../bodies/body.ts';
import { MAX_NAME_LENGTH, type Manifest } from '../manifest.ts';
import type { Override, Registry } from '../registry.ts';
import { Skill } from '../skill.ts';
import { defaultsFor } from './schema.ts';
import { SharedKeys, type SourceSettings } from './settings.ts';

const MAX_DESCRIPTION_LENGTH = 200;
const MAX_INSTRUCTIONS_LENGTH = 2000;

/** Skills that have no folder, because another program describes them. */
export interface Imported {
  all: Skill[];
  problems: string[];
}

export const joined = (sources: Imported[]): Imported => ({
  all: sources.flatMap(({ all }) => all),
  problems: sources.flatMap(({ problems }) => problems),
});

/** An MCP server or an API. */
export interface Source {
  section: 'mcp' | 'openapi';
  name: string;
  settings: SourceSettings;
}

/** A tool or an operation. */
export interface Entry {
  /** What its source calls it. */
  id: string;
  /** Throws, with the reason, if it cannot be used. */
  describe(): Described | Promise<Described>;
}

export interface Described {
  about: string;
  /** From `asArguments`. */
  input: JsonObject;
  keys: Partial<Manifest>;
  body: Required<Pick<Body, 'prepare' | 'run'>> & Pick<Body, 'reply'>;
}

const WORDS = { mcp: ['tool', 'MCP server'], openapi: ['operation', 'API'] };

const matches = (pattern: string, name: string) =>
  new RegExp(`^${pattern.replace(/\W/g, (sign) => (sign === '*' ? '.*' : `\\${sign}`))}$`).test(name);

const markOf = (id: string) => digest(id).slice(0, 4);

/** By id. A name that would be too long, or that two would share, ends in a digest. */
function namesOf(source: string, ids: string[]): Map<string, string> {
  const plain = new Map(ids.map((id) => [id, /^[a-z0-9_]+$/.test(id) ? id : snakeCase(id)]));
  const names = [...plain.values()];
  return new Map(
    [...plain].map(([id, own]) => {
      const name = `${source}_${own}`;
      const isClear = own === id || (own !== '' && names.indexOf(own) === names.lastIndexOf(own));
      return [
        id,
        isClear && name.length <= MAX_NAME_LENGTH ? name : `${name.slice(0, MAX_NAME_LENGTH - 5)}_${markOf(id)}`,
      ];
    }),
  );
}

/** The entries that the registry wants, as skills. One that cannot be used is named, and the rest load. */
export async function importSkills(source: Source, entries: Entry[], registry: Registry): Promise<Imported> {
  const { section, settings } = source;
  const [kind, owner] = WORDS[section];
  const names = namesOf(
    source.name,
    entries.map(({ id }) => id),
  );
  const covers = (pattern: string, id: string) => matches(pattern, id) || matches(pattern, snakeCase(id));
  const problems = (['include', 'exclude'] as const).flatMap((list) =>
    (settings[list] ?? []).flatMap((pattern, at) =>
      entries.some(({ id }) => covers(pattern, id))
        ? []
        : registry.source.error([section, source.name, list, at], `${pattern} matches no ${kind}. Correct it`).message,
    ),
  );
  const { include = ['*'], exclude = [] } = settings;
  const all: Skill[] = [];
  for (const { id, describe } of entries) {
    if (!include.some((each) => covers(each, id)) || exclude.some((each) => covers(each, id))) continue;
    const name = names.get(id) ?? '';
    // Its rules must not lapse in silence when a tool's name changes.
    const former = Object.keys(registry.skills).find(
      (key) => key !== name && key.startsWith(`${source.name}_`) && key.endsWith(`_${markOf(id)}`),
    );
    try {
      if (former) throw new Error(`the registry calls it ${former}. Rename that entry to ${name}`);
      all.push(skillOf(source, name, await describe(), registry));
    } catch (error) {
      problems.push(
        `The ${kind} ${id} of the ${owner} ${source.name} is left out: ${reasonOf(error)}.${former ? '' : ' Fix it, or list it under exclude.'}`,
      );
    }
  }
  return { all, problems };
}

function skillOf(source: Source, name: string, { about, input, keys, body }: Described, registry: Registry): Skill {
  const description = abridge(about.replace(/\s+/g, ' '), MAX_DESCRIPTION_LENGTH);
  const own = { name, group: source.name, input, description, ...keys };
  const { approval, ...shared } = z.object(SharedKeys.shape).parse(source.settings);
  const override: Override = { ...shared, ...registry.skills[name] };
  // Naming approvers for a whole API is not meant for the operations that only read.
  const isSpared = typeof approval === 'object' && keys.effect && !hasEffects(override.effect ?? keys.effect);
  if (approval !== undefined && !isSpared) override.approval ??= approval;
  return new Skill({ folder: '', own, override, learned: registry.learned.get(name) }, async () => ({
    instructions: about.length > MAX_DESCRIPTION_LENGTH ? abridge(about, MAX_INSTRUCTIONS_LENGTH) : '',
    body: {
      ...body,
      input: bounded(jsonShape(input, 'foreign')),
      output: undefined,
      settings: {},
      prepare: async (args, context) => ({
        ...(await body.prepare(args, context)),
        args: defaultsFor(input, JsonObject.parse(args)),
      }),
    },
  }));
}
