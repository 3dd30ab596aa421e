import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { createTaskSessionFromClient, resultFromTaskOutcome } from '@modelcontextprotocol/ext-tasks/client';
import { describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { freePort } from '../stand-ins/loopback.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { SHORT_LEASE, spawnBot, startBot } from '../support/bot.ts';
import { cardNumber, connect, postWith } from '../support/chat.ts';
import { PYTHON_WITH_MCP } from '../support/prerequisites.ts';
import { makeProject, moduleSkill } from '../support/project.ts';
import { serviceSkills } from '../support/services.ts';

const ENV = { CODER_TOKEN: 'plain-test-value-81', OTHER_TOKEN: 'plain-test-value-82' };
const CURRENT = '2026-07-28';
const API = { service: 'api', env: 'prod' };
const chart = moduleSkill(
  'chart',
  { effect: 'read', allow: ['agents'] },
  "run: (_, { files }) => files.attach('a.png', 'PNG'), reply: (file) => ({ file })",
);
const REGISTRY = {
  roles: { agents: ['client:coder', 'client:other'], oncall: ['slack:U_DEV', 'slack:U_LEAD'] },
  clients: {
    coder: { token: '${secrets.CODER_TOKEN}', channel: 'slack:C2', for: 'slack:U_DEV' },
    other: { token: '${secrets.OTHER_TOKEN}' },
  },
  skills: {
    service_logs: { allow: ['agents'] },
    service_restart: { allow: ['client:coder'], approval: { by: ['oncall'], self: false } },
  },
};
const urlOf = ({ port }) => `http://127.0.0.1:${port}/mcp`;

async function clientOf(bot, { mode = 'legacy', token = ENV.CODER_TOKEN } = {}) {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(urlOf(bot)), { requestInit }));
  onTestFinished(() => client.close());
  const raw = (name, args) => client.callTool({ name, arguments: args });
  return { client, raw, call: async (name, args) => (await raw(name, args)).structuredContent };
}

async function setUp(options = {}) {
  const chat = await startSlack('http');
  const all = await connect(chat, {
    registry: REGISTRY,
    files: { ...serviceSkills, ...chart },
    ...options,
    env: { ...ENV, ...options.env },
  });
  return { ...all, chat, effects: () => all.project.lines('effects.txt') };
}

/** The bot as a process, on a port that stays the same when it is started again. */
async function setUpKillable() {
  const port = await freePort();
  return setUp({ start: (project, env) => spawnBot(project, { ...env, PORT: port }), env: SHORT_LEASE });
}

describe.each([
  ['before', 'legacy'],
  [CURRENT, { pin: CURRENT }],
])('the TypeScript client, on the protocol %s', (_, mode) => {
  test('sees and runs only its own skills, and a read posts nothing', async () => {
    const { bot, chat } = await setUp();
    const { client, call, raw } = await clientOf(bot, { mode });
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name).sort()).toEqual([
      'chart',
      'request_status',
      'service_logs',
      'service_restart',
    ]);
    expect(tools.find(({ name }) => name === 'service_restart')).toMatchObject({
      annotations: { readOnlyHint: false },
      inputSchema: { required: ['service', 'env'], properties: { request_id: { type: 'string' } } },
    });
    expect(await call('service_logs', { service: 'web' })).toMatchObject({ status: 'done', data: 'logs web prod' });
    expect((await raw('chart')).content.at(-1)).toEqual({ type: 'image', mimeType: 'image/png', data: btoa('PNG') });
    expect(await raw('service_logs', { service: 'db' })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('must be one of') }],
    });
    expect((await raw('service_logs', { service: 2 ** 60 })).content[0].text).toContain('Give it as text');
    for (const name of ['calculator', 'nothing'])
      await expect(raw(name, {})).rejects.toThrow(`There is no tool ${name}`);
    await bot.idle('slack');
    expect(chat.posts).toEqual([]);
  });

  test('waits for a second person, and has one effect however often it is sent', async () => {
    const { bot, chat, effects } = await setUp();
    const { call, raw } = await clientOf(bot, { mode });
    const send = () => call('service_restart', { ...API, request_id: 'fix-1' });
    expect(await Promise.all([send(), send()])).toMatchObject(
      Array(2).fill({ status: 'pending', request_id: 'fix-1' }),
    );
    const card = await cardNumber(chat, 1);
    expect([card.channel, card.pings, card.buttons.Edit]).toEqual(['C2', [chat.id('lead')], undefined]);
    expect((await raw('service_restart', { ...API, env: 'staging', request_id: 'fix-1' })).content[0].text).toContain(
      'another call',
    );

    await chat.click('dev', card, 'Approve');
    await expect.poll(() => chat.notices.at(-1)?.text).toContain('someone else');
    await chat.click('lead', card, 'Approve');
    await expect.poll(() => call('request_status', { request_id: 'fix-1' })).toMatchObject({ status: 'done' });
    expect(await send()).toMatchObject({ status: 'done', data: 'restart api prod' });
    await postWith(chat, 'Outcome: done');
    await bot.idle('slack');
    expect([effects(), chat.posts.length]).toEqual([['restart api prod'], 1]);
  });
});

test('without an id an identical call joins the one that waits, and after its end is a new one', async () => {
  const { bot, chat } = await setUp();
  const { call } = await clientOf(bot);
  const calls = await Promise.all(
    [API, { env: 'prod', service: 'api' }, API].map((args) => call('service_restart', args)),
  );
  const [{ request_id }] = calls;
  expect(calls).toMatchObject(Array(3).fill({ request_id, status: 'pending' }));
  await chat.click('lead', await cardNumber(chat, 1), 'Deny');
  await expect.poll(() => call('request_status', { request_id })).toMatchObject({ status: 'denied' });
  expect((await call('service_restart', API)).request_id).not.toBe(request_id);
  await cardNumber(chat, 2);
});

test('a client sees no other’s request, cannot answer a card, and needs its token', async () => {
  const { bot, chat } = await setUp({
    registry: { ...REGISTRY, roles: { ...REGISTRY.roles, oncall: ['slack:U_LEAD', 'client:other'] } },
  });
  await (await clientOf(bot)).call('service_restart', { ...API, request_id: 'a' });
  const other = await clientOf(bot, { token: ENV.OTHER_TOKEN });
  for (const request_id of ['a', 'client:coder:a'])
    expect((await other.raw('request_status', { request_id })).isError).toBe(true);
  const { question } = await bot.core.statusOf({ request: 'client:coder:a' });
  expect((await bot.core.answer(question.id, { user: 'client:other', value: 'approve' })).kind).toBe('forbidden');
  expect(
    (await fetch(urlOf(bot), { method: 'POST', headers: { authorization: 'Bearer wrong' }, body: '{}' })).status,
  ).toBe(401);
  await cardNumber(chat, 1);
});

test('a private skill’s card goes to the approvers alone', async () => {
  const skills = { service_restart: { ...REGISTRY.skills.service_restart, private: true } };
  const { bot, chat } = await setUp({ registry: { ...REGISTRY, skills } });
  await (await clientOf(bot)).call('service_restart', API);
  expect((await cardNumber(chat, 1)).channel).toBe(chat.directChannel('lead'));
});

test('two clients with one token are both kept out', async () => {
  const { bot } = await setUp({ env: { OTHER_TOKEN: ENV.CODER_TOKEN } });
  await expect(clientOf(bot)).rejects.toThrow();
  expect(bot.core.catalog.problems).toEqual(Array(2).fill(expect.stringContaining('has the same')));
});

test('a client that has tasks gets one, which outlives a kill', async () => {
  const { bot, chat, launch, effects } = await setUpKillable();
  const { client } = await clientOf(bot, { mode: { pin: CURRENT } });
  const methods = [];
  /** The SDK leaves this to its host. It tries again while the bot is away. */
  async function rawDispatch(request) {
    const { method, params } = request;
    methods.push(method);
    const headers = {
      authorization: `Bearer ${ENV.CODER_TOKEN}`,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      'mcp-protocol-version': CURRENT,
      'mcp-method': method,
      'mcp-name': params.name ?? params.taskId,
    };
    const post = () =>
      fetch(urlOf(bot), {
        method: 'POST',
        headers,
        body: JSON.stringify({ jsonrpc: '2.0', id: methods.length, ...request }),
      });
    const { result, error } = await (await vi.waitFor(post, { timeout: 20_000 })).json();
    return error ? { kind: 'error', error } : { kind: 'result', result };
  }
  const v2RequestFraming = {
    protocolVersion: CURRENT,
    clientInfo: { name: 'test', version: '1' },
    clientCapabilities: {},
  };
  const session = createTaskSessionFromClient(client, { endpointId: 'bot', rawDispatch, v2RequestFraming });
  onTestFinished(() => session.close());
  const [kept, dropped] = [
    await session.callTool('service_restart', API),
    await session.callTool('service_restart', { ...API, service: 'web' }),
  ];
  await cardNumber(chat, 2);
  await dropped.cancel();
  await postWith(chat, 'Cancelled');

  await bot.kill();
  await launch();
  await chat.click('lead', await postWith(chat, 'Approve'), 'Approve');
  expect(resultFromTaskOutcome((await kept.settle()).outcome).structuredContent.data).toBe('restart api prod');
  expect([effects(), methods.includes('tasks/get')]).toEqual([['restart api prod'], true]);
});

test.skipIf(!inject('python')).each(['legacy', CURRENT])(
  'the Python client (%s) gets one effect across a kill',
  async (mode) => {
    const { bot, chat, launch, effects } = await setUpKillable();
    const script = fileURLToPath(new URL('client.py', import.meta.url));
    const child = spawn(PYTHON_WITH_MCP, [script, urlOf(bot), ENV.CODER_TOKEN, mode], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    onTestFinished(() => child.kill());
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    async function call(...what) {
      child.stdin.write(`${JSON.stringify(what)}\n`);
      return JSON.parse((await lines.next()).value);
    }
    const { request_id } = await call('service_restart', API);
    const card = await cardNumber(chat, 1);
    await bot.kill();
    await launch();
    expect(await call('service_restart', API)).toMatchObject({ request_id, status: 'pending' });
    await chat.click('lead', card, 'Approve');
    await expect.poll(() => call('request_status', { request_id })).toMatchObject({ status: 'done' });
    expect([(await call('service_restart', { ...API, request_id })).status, effects()]).toEqual([
      'done',
      ['restart api prod'],
    ]);
  },
);

test('with no platform the bot still serves, and the operator answers in the terminal', async () => {
  const registry = {
    clients: { coder: { token: '${secrets.CODER_TOKEN}' } },
    skills: { service_restart: { allow: ['client:coder'] } },
  };
  const project = makeProject(registry, serviceSkills);
  const bot = await spawnBot(project, ENV);
  bot.child.stdin.end();
  const { call } = await clientOf(bot);
  await call('service_restart', { ...API, request_id: 'a' });
  const terminal = await startBot(project, ENV);
  expect((await terminal.answer(await terminal.status('client:coder:a'), 'approve')).status).toBe('done');
  expect((await call('request_status', { request_id: 'a' })).data).toBe('restart api prod');
});
