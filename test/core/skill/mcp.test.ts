import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import fc from 'fast-check';
import { expect, inject, onTestFinished, test } from 'vitest';
import { digest, toJson } from '../../../core/base/json.ts';
import { jsonShape } from '../../../core/base/shape.ts';
import { asArguments, plainSchema } from '../../../core/skill/import/schema.ts';
import { freePort, serve } from '../../stand-ins/loopback.ts';
import { startMcp } from '../../stand-ins/mcp.ts';
import { move, startModel } from '../../stand-ins/model.ts';
import { startBot } from '../../support/bot.ts';
import { PYTHON_WITH_MCP } from '../../support/prerequisites.ts';
import { makeProject } from '../../support/project.ts';

const REFERENCE = fileURLToPath(
  new URL('../../../node_modules/@modelcontextprotocol/server-everything/dist/index.js', import.meta.url),
);
const tool = (name, properties = {}) => ({
  name,
  description: `The ${name} tool`,
  inputSchema: { type: 'object', properties },
});
const namesIn = (bot) =>
  [...bot.core.catalog.skills.values()].filter(({ group }) => group === 'srv').map(({ name }) => name);

async function setUp(tools, settings = { effect: 'read' }, { skills, env } = {}) {
  const server = await startMcp(tools);
  const bot = await startBot(makeProject({ mcp: { srv: { url: server.url, ...settings } }, skills }), env);
  return { server, bot };
}

async function overHttp() {
  const port = await freePort();
  // The reference server listens on every address, and has no setting for that.
  const loopback = `data:text/javascript,import net from 'node:net'; const { listen } = net.Server.prototype; net.Server.prototype.listen = function (port, done) { return listen.call(this, port, '127.0.0.1', done); };`;
  const child = spawn(process.execPath, ['--import', loopback, REFERENCE, 'streamableHttp'], {
    env: { PORT: `${port}` },
    stdio: 'ignore',
  });
  onTestFinished(() => child.kill());
  const url = `http://127.0.0.1:${port}/mcp`;
  await expect
    .poll(() =>
      fetch(url).then(
        () => true,
        () => false,
      ),
    )
    .toBe(true);
  return { url };
}

test.each([
  ['stdio', async () => ({ command: [process.execPath, REFERENCE] })],
  ['streamable HTTP', overHttp],
])(
  'the reference server’s tools are skills over %s, and risky until the operator says otherwise',
  async (_, address) => {
    const mcp = { srv: { ...(await address()), include: ['echo', 'get-*'], exclude: ['get-env'] } };
    const skills = { srv_get_sum: { effect: 'pure' }, srv_get_tiny_image: { effect: 'read' } };
    const bot = await startBot(makeProject({ mcp, skills }));
    expect(bot.core.catalog.problems).toEqual([]);
    expect((await bot.ask('!srv_get_sum 2 3', { user: 'dev' })).text).toContain('5');
    expect((await bot.ask('!srv_get_tiny_image')).data.files).toMatchObject([
      { name: expect.stringMatching(/\.png$/) },
    ]);
    expect((await bot.ask('!srv_echo hi', { user: 'dev' })).status).toBe('refused');
    expect((await bot.answer(await bot.ask('!srv_echo hi'), 'approve')).text).toBe('Echo: hi');
    expect((await bot.ask('!srv_get_env')).status).toBe('no_skill');
  },
);

test('a tool with a bad schema is named and left out, as are denied ones, and a rule that matches nothing is reported', async () => {
  const tools = [{ name: 'odd', inputSchema: { type: 'string' } }, tool('good'), tool('fail'), tool('drop_table')];
  const { bot, server } = await setUp(
    tools,
    { effect: 'read', exclude: ['drop_table', 'truncate'] },
    { skills: { srv_gone: {} } },
  );
  expect(namesIn(bot)).toEqual(['srv_good', 'srv_fail']);
  expect(bot.logs.join('')).toMatch(/truncate matches no tool.*tool odd .* left out.*srv_gone/s);
  expect([(await bot.ask('!srv_good')).status, (await bot.ask('!srv_fail')).status]).toEqual(['done', 'failed']);
  await bot.ask('!srv_drop_table');
  expect(server.calls.map(({ name }) => name)).toEqual(['good', 'fail']);
});

test('130 tools over two pages get distinct, stable names, and the originals go on the wire', async () => {
  const odd = ['files.read', 'files/read', 'x'.repeat(90), 'a-b', 'a_b'];
  const tools = [...odd, ...Array.from({ length: 125 }, (_, n) => `t${n}`)].map((name) => tool(name));
  const { bot, server } = await setUp(tools);
  const names = namesIn(bot);
  expect(new Set(names.filter((name) => /^[a-z][a-z0-9_]{0,63}$/.test(name))).size).toBe(130);
  expect(namesIn((await setUp(tools.toReversed())).bot)).toEqual(names.toReversed());
  for (const name of names.slice(0, odd.length)) await bot.ask(`!${name}`);
  expect(server.calls.map(({ name }) => name)).toEqual(odd);
});

test('the model’s copy of a schema gains items and loses patterns, which still hold here', async () => {
  const model = await startModel(({ name }) =>
    name === 'arguments' ? { tags: ['a'], to: null } : move('show', 'srv_tag'),
  );
  const tools = [tool('tag', { tags: { type: 'array' }, to: { type: 'string', pattern: '@' } })];
  const { bot, server } = await setUp(
    tools,
    { effect: 'read' },
    { env: model.env, skills: { srv_tag: { keywords: ['label'] } } },
  );
  expect((await bot.ask('label this with the first letter')).status).toBe('done');
  expect(server.calls[0].args).toEqual({ tags: ['a'] });
  expect(JSON.stringify(model.calls.at(-1).schema)).not.toContain('pattern');
  expect((await bot.ask('!srv_tag to=not-an-address')).status).toBe('needs_input');
});

test('a forgotten session is opened anew, and a write that timed out is not replayed', async () => {
  const settings = { effect: 'write', timeout: '1s', headers: { Authorization: 'Bearer ${secrets.KEY}' } };
  const { bot, server } = await setUp([tool('save'), tool('hang')], settings, { env: { KEY: 'plain-test-value-81' } });
  server.forgetSessions();
  expect((await bot.ask('!srv_save')).status).toBe('done');
  expect((await bot.ask('!srv_hang')).status).toBe('unknown');
  expect(server.calls).toMatchObject([{ name: 'save', authorization: 'Bearer plain-test-value-81' }, { name: 'hang' }]);
});

test('a server that is down does not keep the bot from starting', async () => {
  const bot = await startBot(
    makeProject({
      mcp: { srv: { url: `http://127.0.0.1:${await freePort()}` } },
      skills: { srv_save: { effect: 'write' } },
    }),
  );
  expect(bot.logs.join('')).toContain('Could not connect to the MCP server srv');
  expect((await bot.ask('what is 1 + 1')).status).toBe('done');
});

test('a tool gets its plain name, and an entry under its former one is not lost in silence', async () => {
  const tools = ['API-get-user', 'getHTTPStatus', 'API-post-page'].map((name) => tool(name));
  const former = `srv_api_post_page_${digest('API-post-page').slice(0, 4)}`;
  const { bot } = await setUp(tools, { effect: 'read' }, { skills: { [former]: { effect: 'risky' } } });
  expect(namesIn(bot)).toEqual(['srv_api_get_user', 'srv_get_http_status']);
  expect(bot.core.catalog.problems[0]).toContain('Rename that entry to srv_api_post_page');
});

test('schemas of other dialects are read as they were meant', async () => {
  const properties = {
    note: { type: 'string', default: null },
    'page-size': { type: 'integer', minimum: 0, exclusiveMinimum: true },
    code: { type: 'string', pattern: '^\\w\\-\\d$' },
    year: { type: 'str', pattern: '(?P<year>\\d+)', required: true },
    extra: { type: 'object', properties: {} },
    path: { type: 'string', format: 'file' },
    tags: { type: 'array', items: null },
    owner: { $ref: '#/components/schemas/Gone' },
  };
  const { bot, server } = await setUp([tool('find', properties)]);
  await bot.ask('!srv_find page-size=5 code=a-1 extra={"a":1} path=/etc/hosts');
  expect(server.calls[0].args).toEqual({ 'page-size': 5, code: 'a-1', extra: { a: 1 }, path: '/etc/hosts' });
  for (const wrong of ['page-size=0', 'code=a1'])
    expect((await bot.ask(`!srv_find ${wrong}`)).status).toBe('needs_input');
});

test.skipIf(!inject('python'))('a Python server’s nested models can be filled', async () => {
  const command = [PYTHON_WITH_MCP, fileURLToPath(new URL('../../doors/server.py', import.meta.url))];
  const bot = await startBot(makeProject({ mcp: { srv: { command, effect: 'read', sandbox: false } } }));
  expect(
    (await bot.ask('!srv_place_order item={"sku":"nut-1","count":"2","parts":[{"sku":"a-1"}]} speed=FAST note=null'))
      .text,
  ).toBe("2 of nut-1 with 1 parts, fast, 'null'");
  expect((await bot.ask('!srv_place_order item={"sku":"nut"}')).status).toBe('needs_input');
});

test('a server that speaks only the current protocol is used', async () => {
  const handler = createMcpHandler(
    () => {
      const server = new Server({ name: 'new', version: '1' }, { capabilities: { tools: {} } });
      server.setRequestHandler('tools/list', () => ({ tools: [tool('ping')] }));
      server.setRequestHandler('tools/call', () => ({ content: [{ type: 'text', text: 'pong' }] }));
      return server;
    },
    { legacy: 'reject' },
  );
  const { url } = await serve(async ({ method, headers, body }) => {
    const response = await handler.fetch(new Request(url, { method, headers, body: body || undefined }));
    return { status: response.status, headers: Object.fromEntries(response.headers), chunks: response.body };
  });
  expect((await (await startBot(makeProject({ mcp: { srv: { url, effect: 'read' } } }))).ask('!srv_ping')).text).toBe(
    'pong',
  );
});

test('pictures and blobs become files, and a file’s numbers stay as they were written', async () => {
  const data = btoa('picture '.repeat(20));
  const image = { type: 'image', data, mimeType: 'image/png' };
  const results = {
    image: { content: [image], structuredContent: { content: [image] } },
    blob: { content: [{ type: 'resource', resource: { uri: 'file:///tmp/report.pdf', blob: data } }] },
    inline: { content: [{ type: 'text', text: `Here: data:image/jpeg;base64,${data}` }] },
    read: { content: [{ type: 'text', text: '{"version": 1.10, "size": 1e3}' }] },
  };
  const { bot } = await setUp(Object.entries(results).map(([name, result]) => ({ ...tool(name), result })));
  for (const [name, file] of [
    ['image', 'image-1.png'],
    ['blob', 'report.pdf'],
    ['inline', 'image-1.jpeg'],
  ]) {
    const report = await bot.ask(`!srv_${name}`);
    expect([report.data.files, JSON.stringify(report).includes(data)]).toMatchObject([
      [{ name: file, size: 160 }],
      false,
    ]);
  }
  expect((await bot.ask('!srv_read')).text).toBe('Version: 1.10\nSize: 1e3');
});

test('whatever a schema’s keywords hold, the tool loads and can be checked', () => {
  const keywords =
    'type enum const required pattern format default minimum exclusiveMinimum maxLength minItems nullable title readOnly'.split(
      ' ',
    );
  const junk = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom('string', 'object', 'array', 'null', 'true', '5', '(', 1e300),
  );
  const { schema } = fc.letrec((tie) => ({
    schema: fc.record(
      {
        ...Object.fromEntries(keywords.map((keyword) => [keyword, junk])),
        ...Object.fromEntries(['items', 'additionalProperties'].map((keyword) => [keyword, tie('inner')])),
        ...Object.fromEntries(['anyOf', 'allOf'].map((keyword) => [keyword, fc.array(tie('inner'), { maxLength: 2 })])),
        properties: fc.dictionary(fc.constantFrom('a', 'b', 'constructor'), tie('inner'), { maxKeys: 2 }),
      },
      { requiredKeys: [] },
    ),
    inner: fc.oneof({ maxDepth: 2 }, junk, tie('schema')),
  }));
  const loads = (given) =>
    'ok' in jsonShape(asArguments(plainSchema(toJson(given), 'take anything')), 'foreign').check({ a: 1 });
  fc.assert(fc.property(schema, loads), { seed: 1, numRuns: 300 });
});
