import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../stand-ins/loopback.ts';
import { startMcp } from '../../stand-ins/mcp.ts';
import { move, startModel } from '../../stand-ins/model.ts';
import { startBot } from '../../support/bot.ts';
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
  expect(new Set(names.filter((name) => /^[a-z][a-z0-9_]{0,30}$/.test(name))).size).toBe(130);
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
