import { z } from 'zod';
import { digest, type Json, JsonObject } from '../../base/json.ts';
import type { Described, Entry } from '../import/import.ts';
import { resolveReferences } from '../import/references.ts';
import { asArguments, plainSchema } from '../import/schema.ts';
import type { ServerSettings } from '../import/settings.ts';
import { outline } from '../show-data.ts';
import type { Connection } from './connection.ts';
import { outputOf, showOutput } from './results.ts';

const Tool = z.object({
  name: z.string(),
  description: z.string().nullish().catch(''),
  inputSchema: z.unknown().optional(),
});
const Schema = JsonObject.refine(({ type = 'object' }) => type === 'object');

export interface Server {
  name: string;
  settings: ServerSettings;
  connection: Connection;
}

/** The server's tools. They are risky and for admins until the registry says otherwise. */
export const toolsOf = (server: Server, listed: Json[]): Entry[] =>
  listed
    .flatMap((tool) => Tool.safeParse(tool).data ?? [])
    .map((tool) => ({ id: tool.name, describe: () => describe(server, tool) }));

async function describe({ name, settings, connection }: Server, tool: z.infer<typeof Tool>): Promise<Described> {
  const schema = Schema.safeParse(tool.inputSchema ?? {}).data;
  if (!schema) throw new Error('its input schema does not describe an object');
  const resolved = JSON.stringify(schema).includes('"$ref"') ? (await resolveReferences({ schema })).document : schema;
  const { url, command, env, headers } = settings;
  return {
    about: tool.description?.trim() || tool.name,
    input: asArguments(plainSchema(resolved, 'take anything')),
    // So that an approval does not outlive a change of server.
    keys: { version: digest([tool.name, url ?? command ?? null, env ?? headers ?? null]).slice(0, 8) },
    body: {
      prepare: (args) => ({
        action: args,
        preview: `${tool.name} on ${name}\n${outline(JsonObject.parse(args))}`.trim(),
      }),
      run: async (args, context) =>
        outputOf(await connection.call(tool.name, JsonObject.parse(args), context.signal), context),
      reply: showOutput,
    },
  };
}
