import { type CallToolResult, ProtocolError, ProtocolErrorCode, type Tool } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Attachment } from '../../core/base/content.ts';
import { type Json, JsonObject } from '../../core/base/json.ts';
import { propertiesOf } from '../../core/base/shape.ts';
import { SkillError } from '../../core/base/skill-error.ts';
import type { Client, Skill, Skillbot, Standing } from '../../core/skillbot.ts';

export const STATUS_TOOL = 'request_status';
/** Clients commonly give up on a call after a minute. */
const WAIT_MS = 25_000;

export const INSTRUCTIONS = `These tools are a team's own skills. Some need a person's approval in chat, which can take a while: such a call is "pending", and ${STATUS_TOOL} gives its result later. Give each action a request_id of your own (skillbot_request_id, where a tool has that), and send the same one if you retry.`;

const RequestId = z.string().regex(/^[\w.:@/+=-]{1,128}$/);
const REQUEST_ID = {
  type: 'string',
  maxLength: 128,
  description: 'Optional: your own unique id for this call. Sent again with the same id, it does not run again.',
};
const STATUS: Tool = {
  name: STATUS_TOOL,
  description: 'Get the result of an earlier call that was pending, or learn that it still is',
  inputSchema: { type: 'object', required: ['request_id'], properties: { request_id: { type: 'string' } } },
  annotations: { readOnlyHint: true },
};

const IMAGES: Record<string, string> = {
  png: 'image/png',
  jpg: 'image/jpeg',
  jpeg: 'image/jpeg',
  gif: 'image/gif',
  webp: 'image/webp',
};

const schemaOf = async (skill: Skill) => (await skill.input())?.schema;

/** A skill's own `request_id` names something of the skill's. */
const idArgumentOf = (schema: JsonObject = {}) =>
  propertiesOf(schema).has('request_id') ? 'skillbot_request_id' : 'request_id';

const isRounded = (value: Json): boolean =>
  typeof value === 'object'
    ? Object.values(value ?? {}).some(isRounded)
    : Number.isInteger(value) && !Number.isSafeInteger(value);

export async function listTools(client: Client): Promise<Tool[]> {
  const skills = (await client.skills()).filter(({ name }) => name !== STATUS_TOOL);
  return [...(await Promise.all(skills.map(toolOf))).flat(), STATUS];
}

async function toolOf(skill: Skill): Promise<Tool[]> {
  const schema = await schemaOf(skill);
  if (!schema) return [];
  const { description, when, not_when, idempotent = false } = skill.manifest;
  const own = Object.fromEntries(propertiesOf(schema));
  const sentences = [description, when && `Use it when ${when}`, not_when && `Not when ${not_when}`];
  const reads = skill.reach === 'pure' || skill.reach === 'read';
  return [
    {
      name: skill.name,
      description: sentences.flatMap((each) => each?.replace(/\.?$/, '.') ?? []).join(' '),
      inputSchema: { ...schema, type: 'object', properties: { ...own, [idArgumentOf(schema)]: REQUEST_ID } },
      annotations: {
        readOnlyHint: reads,
        destructiveHint: skill.reach === 'risky',
        idempotentHint: reads || idempotent,
      },
    },
  ];
}

const failure = (text: string): CallToolResult => ({ content: [{ type: 'text', text }], isError: true });

/** Resolves to where the request stands, or to the reason why there is none. */
export async function callTool(
  core: Skillbot,
  client: Client,
  name: string,
  given: unknown = {},
): Promise<Standing | CallToolResult> {
  const all = JsonObject.parse(given);
  const { request_id } = all;
  const gone = () => failure(`You have no request ${request_id}.`);
  if (name === STATUS_TOOL) return (await client.standing(`${request_id}`)) ?? gone();

  const known = core.catalog.skills.get(name);
  const [skill] = await client.skills(known ? [known] : []);
  // A skill that is not open to it gets the same answer as one that does not exist.
  if (!skill) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${name}.`);
  if (isRounded(all)) return failure('A number of more than 15 digits loses some on the way. Give it as text.');
  const { [idArgumentOf(await schemaOf(skill))]: id, ...args } = all;
  const checked = RequestId.optional().safeParse(id || undefined);
  if (!checked.success)
    return failure('A request_id is text of up to 128 letters, digits and the signs . _ : @ / + = -');
  try {
    return (await client.standing(await client.call(skill, args, checked.data), WAIT_MS)) ?? gone();
  } catch (error) {
    if (error instanceof SkillError) return failure(error.message);
    throw error;
  }
}

export const waitOf = ({ question }: Standing) =>
  question?.kind === 'unknown'
    ? 'It is unknown whether this happened, and a person has been asked.'
    : question
      ? 'It waits for approval in chat.'
      : 'It is still running.';

export async function resultOf(core: Skillbot, standing: Standing): Promise<CallToolResult> {
  const { request_id, status, text, data, isOver, files } = standing;
  if (!isOver) {
    const advice = `Pending. ${waitOf(standing)} Call ${STATUS_TOOL} with request_id ${request_id} for the result.`;
    return {
      content: [{ type: 'text', text: advice }],
      structuredContent: { request_id, status: 'pending', text: advice },
    };
  }
  return {
    content: [{ type: 'text', text }, ...(await Promise.all(files.map((file) => contentOf(core, file))))],
    structuredContent: { request_id, status, text, data },
    isError: status !== 'done' && status !== 'partial',
  };
}

async function contentOf(core: Skillbot, file: Attachment): Promise<CallToolResult['content'][number]> {
  const blob = (await core.bytesOf(file)).toString('base64');
  const [, mimeType] = Object.entries(IMAGES).find(([ending]) => file.name.toLowerCase().endsWith(`.${ending}`)) ?? [];
  return mimeType
    ? { type: 'image', data: blob, mimeType }
    : { type: 'resource', resource: { uri: `file:///${encodeURIComponent(file.name)}`, blob } };
}
