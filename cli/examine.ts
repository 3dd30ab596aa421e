import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { type Finding, failed, ok, skipped, warning } from '../bots/finding.ts';
import { reasonOf } from '../core/base/errors.ts';
import { surfaceOf } from '../core/base/ids.ts';
import { isObject, type Json } from '../core/base/json.ts';
import { askModel, type Prompt, type Review } from '../core/model/model.ts';
import { openModel } from '../core/model/open.ts';
import { strictSchema } from '../core/model/strict-schema.ts';
import { secretOf } from '../core/skill/door-faults.ts';
import { audienceOf } from '../core/skill/permission.ts';
import { readLabel } from '../core/storage/label.ts';
import { readRecords, UNREADABLE, Unreadable } from '../core/storage/records.ts';
import { openSqlite } from '../core/storage/sqlite.ts';
import { DEFAULT_PORT } from './environment.ts';
import { createLog } from './log.ts';
import { modelServerOf } from './models.ts';
import type { CliProject } from './project.ts';
import { storeOf } from './project.ts';

const MIN_SECRET_LENGTH = 16;

/** Opens it as a start would, and writes to it. */
export async function examineStore(project: CliProject): Promise<Finding[]> {
  const store = await storeOf(project);
  try {
    await store.checkWritable();
    await readLabel(store);
    const setAside = await readRecords(store, await store.range(UNREADABLE.all), Unreadable);
    const { REDIS_URL } = project.environment;
    return [
      ...(REDIS_URL ? await examineRedis(REDIS_URL) : [ok(`embedded, in ${project.dataFolder}`)]),
      ...setAside.map(({ key, value }) =>
        warning(`${value.key} could not be read (${value.reason})`, `Its copy is kept for 30 days, as ${key}.`),
      ),
    ];
  } finally {
    await store.close();
  }
}

/** The settings that the promises rest on. */
async function examineRedis(url: string): Promise<Finding[]> {
  const { Redis } = await import('ioredis');
  const redis = new Redis(url, { maxRetriesPerRequest: 0 }).on('error', () => {});
  try {
    const durable = /aof_enabled:1/.test(await redis.info('persistence'));
    const settings = await redis.config('GET', 'appendfsync').catch(() => undefined);
    // A managed service, such as ElastiCache, has neither CONFIG nor an append-only file to switch on.
    if (!settings && !durable) {
      const fix =
        'Give it a replica with automatic failover, or use a service that keeps every write, such as MemoryDB.';
      return [warning('this managed Redis keeps no append-only file, so losing its primary can repeat an effect', fix)];
    }
    if (!durable)
      return [failed('Redis keeps no append-only file, so a restart can repeat an effect', 'Set appendonly yes.')];
    if (`${settings}`.includes('always')) return [ok('Redis evicts nothing, and writes every change to the disk')];
    return [warning('Redis may forget its last second in a power cut', 'Set appendfsync always.')];
  } finally {
    redis.disconnect();
  }
}

export async function examineModel(project: CliProject): Promise<Finding[]> {
  let trouble = '';
  const write = (text: string) => {
    trouble = text.replace(/^.*without it: /, '').trim();
  };
  const log = createLog('warn', 'plain', project.secrets, { write });
  const server = modelServerOf(project);
  if (!server) return [skipped('none is set, so missing arguments are asked for')];
  const model = await openModel(server, project.registry.model, { ...project, log, store: openSqlite(':memory:') });

  // The prompt does not give the word, so only a server that enforces the schema can come up with it.
  const word = randomUUID().slice(0, 8);
  const prompt: Prompt = {
    name: 'doctor',
    turns: [{ role: 'user', content: 'Say one word.' }],
    schema: strictSchema({ properties: { word: { type: 'string', enum: [word] } }, required: ['word'] }, 'demanded'),
    maxTokens: 200,
    priority: 'reply',
  };
  const unaided = await model.complete(prompt);
  if (unaided?.text.includes(word)) return [ok('answers, and keeps to a schema')];
  const review = (value: Json): Review<true> =>
    isObject(value) && value.word === word ? { ok: true, value: true } : { ok: false, complaint: 'That is not it.' };
  if (unaided) trouble = '';
  if (unaided && (await askModel(model, prompt, review)))
    return [warning('its server does not enforce a schema', 'It follows the prompt instead, with more mistakes.')];
  if (!trouble)
    return [
      failed(
        'its answer is not the JSON that was asked for',
        'Use a stronger model, or a server that enforces json_schema.',
      ),
    ];
  const [, cause = trouble, fix = modelAdvice(trouble)] = /^(its thinking.*?)\. (.+)$/.exec(trouble) ?? [];
  return [failed(cause, fix)];
}

function modelAdvice(trouble: string): string {
  if (/^40[13]/.test(trouble)) return 'Check OPENAI_API_KEY.';
  if (/^404/.test(trouble)) return 'Check OPENAI_MODEL, and that OPENAI_BASE_URL ends in /v1.';
  if (/reasoning|think/i.test(trouble)) return 'Change or remove model.reasoning_effort in the registry.';
  if (/temperature/.test(trouble)) return 'Set model.temperature to null in the registry.';
  if (/max_(completion_)?tokens/.test(trouble)) return 'Set model.token_limit_field in the registry.';
  return /timed? ?out/i.test(trouble)
    ? 'Raise model.timeout in the registry.'
    : 'Check that the server at OPENAI_BASE_URL is running.';
}

/** Connects and logs in, and sends nothing. */
export async function examineSmtp({ environment: { SMTP_URL } }: CliProject): Promise<Finding[]> {
  if (!SMTP_URL) return [skipped('SMTP_URL is not set')];
  const { openTransport, TLS_FIX, tlsRefusal } = await import('../skills/messages/email_send/transport.ts');
  const transport = openTransport(SMTP_URL);
  try {
    await transport.verify();
    return [ok('the server answers')];
  } catch (error) {
    const noTls = tlsRefusal(error);
    if (noTls) return [failed(noTls, TLS_FIX)];
    const fix = /login|auth/i.test(reasonOf(error))
      ? 'Check the user and the password in SMTP_URL, with special characters percent-encoded.'
      : 'Check the host and the port in SMTP_URL: smtps:// for 465, smtp:// for 587.';
    return [failed(reasonOf(error), fix)];
  } finally {
    transport.close();
  }
}

/** Whether each hook and client can get in, and whether each API takes a connection. No request is sent to one. */
export async function examineDoors({ registry, catalog, secrets, environment }: CliProject): Promise<Finding[]> {
  const { hooks, clients, openapi, roles } = registry;
  const tokens = { slack: environment.SLACK_BOT_TOKEN, discord: environment.DISCORD_TOKEN };
  const address = `http://${environment.HOST}:${environment.PORT ?? DEFAULT_PORT}`;
  function examine(id: string, reference: string, channel: string | undefined, fine: string): Finding[] {
    const secret = secretOf(reference, secrets);
    const isServed = !channel || Object.entries(tokens).some(([name, token]) => token && name === surfaceOf(channel));
    if (!isServed)
      return [
        failed(`${id} posts in ${channel}, on a platform that has no token`, 'Set the token, or change its channel.'),
      ];
    if (secret && secret.length < MIN_SECRET_LENGTH)
      return [warning(`the secret of ${id} is short enough to guess`, 'Make one with: openssl rand -hex 24')];
    // One that is not set is among the catalog's problems.
    return secret ? [ok(`${id} ${fine}`)] : [];
  }
  const reached = Object.entries(openapi).map(async ([name, { url }]) => {
    const { hostname, port, protocol, host } = new URL(url);
    const socket = connect(Number(port) || (protocol === 'https:' ? 443 : 80), hostname.replace(/^\[|\]$/g, ''));
    return once(socket, 'connect')
      .then(
        () => ok(`the API ${name} takes connections at ${host}`),
        (error) => failed(`the API ${name} cannot be reached: ${reasonOf(error)}`, 'Check its url.'),
      )
      .finally(() => socket.destroy());
  });
  return [
    ...Object.entries(hooks).flatMap(([name, hook]) =>
      examine(`hook:${name}`, hook.secret, hook.channel, `takes events at ${address}/hooks/${name}`),
    ),
    ...Object.entries(clients).flatMap(([name, { token, channel }]) => {
      const id = `client:${name}`;
      const open = [...catalog.skills.values()].filter((skill) =>
        roles.individuals(audienceOf(skill), 'client').includes(id),
      );
      return open.length > 0
        ? examine(id, token, channel, `may use ${open.length} of the skills at ${address}/mcp`)
        : warning(`${id} may use no skill`, `Add ${id} to the allow of a skill, or to a role.`);
    }),
    ...(await Promise.all(reached)),
  ];
}
