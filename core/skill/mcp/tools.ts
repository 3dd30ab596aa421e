import { z } from 'zod';
import { Attachment, abridge, type Part } from '../../base/content.ts';
import { reasonOf } from '../../base/errors.ts';
import { digest, isObject, type Json, JsonObject, parseJson } from '../../base/json.ts';
import { bounded, jsonShape } from '../../base/shape.ts';
import { SkillError } from '../../base/skill-error.ts';
import type { Body } from '../bodies/body.ts';
import type { Catalog } from '../catalog.ts';
import type { Registry } from '../registry.ts';
import { outline, showData } from '../show-data.ts';
import { Skill } from '../skill.ts';
import type { Connection } from './connection.ts';
import type { ServerSettings } from './settings.ts';

const MAX_NAME_LENGTH = 31;
const MAX_DESCRIPTION_LENGTH = 200;
const MAX_INSTRUCTIONS_LENGTH = 2000;

const Named = z.looseObject({ name: z.string() });
const Tool = z.object({
  name: z.string(),
  description: z.string().nullish(),
  inputSchema: JsonObject.refine(({ type = 'object' }) => type === 'object'),
});
const Output = z.object({ text: z.string(), structured: z.json().optional(), files: z.array(Attachment) });

/** A skill's name for a tool. One that loses more than its hyphens gets a digest, so it depends on no other tool. */
function aliasOf(server: string, tool: string, others: string[]): string {
  const plain = `${server}_${tool.replaceAll('-', '_')}`;
  const isTaken =
    tool.includes('-') &&
    others.some((other) => other !== tool && other.replaceAll('-', '_') === tool.replaceAll('-', '_'));
  if (/^[a-z0-9_]+$/.test(plain) && plain.length <= MAX_NAME_LENGTH && !isTaken) return plain;
  const words = plain
    .replace(/(?<=[a-z])[A-Z]/g, '_$&')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '_');
  return `${words.slice(0, MAX_NAME_LENGTH - 5)}_${digest(tool).slice(0, 4)}`;
}

const matches = (pattern: string, name: string) =>
  new RegExp(
    `^${pattern
      .split('*')
      .map((part) => part.replace(/\W/g, '\\$&'))
      .join('.*')}$`,
  ).test(name);

export interface Server {
  name: string;
  settings: ServerSettings;
  connection: Connection;
}

/** The server's tools as skills. They are risky and for admins until the registry says otherwise. */
export function toolsAsSkills(server: Server, listed: Json[], registry: Registry): Pick<Catalog, 'all' | 'problems'> {
  const { include = ['*'], exclude = [] } = server.settings;
  const named = listed.flatMap((tool) => Named.safeParse(tool).data ?? []);
  const names = named.map(({ name }) => name);
  const problems = (['include', 'exclude'] as const).flatMap((list) =>
    (server.settings[list] ?? []).flatMap((pattern, at) =>
      names.some((name) => matches(pattern, name))
        ? []
        : registry.source.error(['mcp', server.name, list, at], `${pattern} matches no tool. Correct it`).message,
    ),
  );
  const wanted = named.filter(
    ({ name }) => include.some((each) => matches(each, name)) && !exclude.some((each) => matches(each, name)),
  );
  const all = wanted.flatMap((given) => {
    try {
      return skillOf(server, Tool.parse(given), aliasOf(server.name, given.name, names), registry);
    } catch (error) {
      const cause = error instanceof z.ZodError ? 'it does not describe an object' : reasonOf(error);
      problems.push(
        `The tool ${given.name} of the MCP server ${server.name} is left out for its input schema: ${cause}.`,
      );
      return [];
    }
  });
  return { all, problems };
}

function skillOf(
  { name: group, settings, connection }: Server,
  tool: z.infer<typeof Tool>,
  name: string,
  registry: Registry,
): Skill {
  const { description: _, command, env, url, headers, include, exclude, sandbox, ...rules } = settings;
  const about = tool.description?.trim() || tool.name;
  const input = { properties: {}, ...tool.inputSchema };
  const body: Body = {
    input: bounded(jsonShape(input, 'foreign')),
    output: undefined,
    settings: {},
    prepare: (args) => ({
      action: args,
      preview: `${tool.name} on ${group}\n${outline(JsonObject.parse(args))}`.trim(),
    }),
    async run(args, { signal, files, mask }) {
      const { content, structuredContent, isError } = await connection.call(tool.name, JsonObject.parse(args), signal);
      const text = content
        .flatMap((each) => each.text ?? each.resource?.text ?? each.resource?.uri ?? each.uri ?? [])
        .join('\n');
      // A tool that answers is up, so this does not count against it.
      if (isError)
        throw new SkillError('invalid', abridge(mask(text), MAX_INSTRUCTIONS_LENGTH) || 'The tool gave no reason.');
      const media = content.flatMap(({ type, data, mimeType = '' }, at) =>
        data
          ? files.attach(`${type}-${at + 1}.${/\/(\w+)/.exec(mimeType)?.[1] ?? 'bin'}`, Buffer.from(data, 'base64'))
          : [],
      );
      return { text, structured: structuredContent, files: await Promise.all(media) };
    },
    reply(data): Part[] {
      const { text, structured, files } = Output.parse(data);
      const value = parseJson(text) ?? (text ? null : (structured ?? null));
      return [
        ...(isObject(value) || Array.isArray(value) ? showData(value) : [text]),
        ...files.map((file) => ({ file })),
      ];
    },
  };
  const own = {
    name,
    group,
    input,
    description: abridge(about.replace(/\s+/g, ' '), MAX_DESCRIPTION_LENGTH),
    // So that an approval does not outlive a change of server.
    version: digest([tool.name, url ?? command ?? null, env ?? headers ?? null]).slice(0, 8),
  };
  const instructions = about.length > MAX_DESCRIPTION_LENGTH ? abridge(about, MAX_INSTRUCTIONS_LENGTH) : '';
  const override = { ...rules, ...registry.skills[name] };
  return new Skill({ folder: '', own, override, learned: registry.learned.get(name) }, async () => ({
    body,
    instructions,
  }));
}
