import { linkSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, inject, test } from 'vitest';
import writeXlsx from 'write-excel-file/node';
import { Secrets } from '../../../core/policy/secrets.ts';
import { startBot } from '../../support/bot.ts';
import { makeProject, tempFolder, yamlSkill } from '../../support/project.ts';

const SECRET = 'tok-Zq81/xK4-77fe02';
const inRoot = { settings: { roots: ['./root'] } };

async function setUp(files = {}, registry = {}) {
  const email_send = { settings: { from: 'bot@example.com', domains: ['example.com'], roots: ['./root'] } };
  const project = makeProject(
    { skills: { file_read: inRoot, data_analyze: inRoot, email_send }, ...registry },
    {
      '.env': `SKILLBOT_CONSOLE_PORT=0\nSKILLBOT_EMBEDDINGS_KEY=${SECRET}\nUNUSED=only-in-env\n`,
      'root/a': '',
      ...files,
    },
  );
  return { project, bot: await startBot(project, { SMTP_URL: 'smtp://127.0.0.1:1' }) };
}

function known() {
  const secrets = new Secrets({ TOKEN: SECRET });
  secrets.take(['TOKEN']);
  return secrets;
}

test('a stream is masked wherever it is cut', async () => {
  const text = `${SECRET}${'x'.repeat(90)}${SECRET}${SECRET} end ${SECRET}`;
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 120 }), async (size) => {
      const pieces = text.match(new RegExp(`.{1,${size}}`, 'g')).map((piece) => Buffer.from(piece));
      expect(`${await buffer(known().maskStream(Readable.from(pieces)))}`).toBe(text.replaceAll(SECRET, '[secret]'));
    }),
    { seed: 12 },
  );
});

test.each(['', 'u:', 'user:', 'bot:'])('a secret is masked in Base64 and hex after "%s"', (before) => {
  for (const encoding of ['base64', 'base64url', 'hex']) {
    const masked = known().mask(Buffer.from(`${before}${SECRET}!`).toString(encoding));
    expect(masked).toMatch(/^\S{0,10}\[secret\]\S{0,5}$/);
  }
});

test('no filter tells a right guess at a secret from a wrong one, and no encoding shows it', async () => {
  const book = await writeXlsx(
    [
      ['name', 'key'],
      ['api', SECRET],
    ].map((row) => row.map((value) => ({ value }))),
  ).toBuffer();
  const { bot } = await setUp({
    'root/a.csv': `name,key\napi,${SECRET}\n`,
    'root/even.txt': `k=${SECRET.padEnd(20)}\n\n`,
    'root/wide.csv': Buffer.from(`name,key\napi,${SECRET}\n`, 'utf16le'),
    'root/a.json': JSON.stringify([{ name: 'api', key: SECRET }]).replace('/', '\\/'),
    'root/a.xlsx': book,
  });
  const calls = [
    '!file_read a.csv contains=GUESS',
    '!file_read wide.csv encoding=utf-16le contains=GUESS',
    ...['a.csv', 'a.json', 'a.xlsx', 'wide.csv encoding=utf-16le'].map(
      (file) => `!data_analyze path=${file} aggregate=count where="key contains GUESS"`,
    ),
  ];
  for (const call of calls) {
    const answer = async (guess) =>
      (await bot.ask(call.replace('GUESS', guess), { id: guess + call })).text.replaceAll(guess, '');
    expect(await answer('tok-Zq'), call).toBe(await answer('tok-Zr'));
    expect(await answer('secret'), call).not.toBe(await answer('tok-Zs'));
  }
  const { data } = await bot.ask('!file_read even.txt encoding=utf-16le');
  expect(`${Buffer.from(data?.content ?? '', 'utf16le')}`).not.toContain('Zq81');
});

test('a file that holds a secret is not mailed', async () => {
  const { bot } = await setUp({ 'root/a.txt': `key ${SECRET}` });
  const report = await bot.ask('!email_send to=a@example.com subject=x body=y attachments=a.txt');
  expect(report).toMatchObject({ status: 'refused', text: expect.stringContaining('holds one of the bot’s secrets') });
});

test('a hard link to one of the bot’s own files is as closed as the file, and any other is open', async () => {
  const { bot, project } = await setUp({ 'plain.txt': 'plain', '.env.bak': 'OLD=1' });
  const links = {
    '.env': 'env.txt',
    '.env.bak': 'old.txt',
    '.skillbot/skillbot.db': 'db.txt',
    'plain.txt': 'plain.txt',
  };
  project.write('root/sub/a', '');
  for (const [from, to] of Object.entries(links))
    linkSync(join(project.home, from), join(project.home, 'root/sub', to));
  for (const name of ['sub/env.txt', 'env.txt', 'old.txt', 'db.txt'])
    expect((await bot.ask(`!file_read ${name}`)).status, name).toBe('refused');
  expect((await bot.ask('!file_read plain.txt')).text).toBe('plain');
});

test.skipIf(!inject('sandbox'))('no process reads .env through a hard link', async () => {
  const command = ['sh', '-c', 'cat ../../../root/env.txt; echo read'];
  const { bot, project } = await setUp({
    ...yamlSkill('inside', { effect: 'read', access: { read: ['./root'] }, command }),
    ...yamlSkill('machine', { effect: 'read', access: { machine: true }, command }),
  });
  linkSync(join(project.home, '.env'), join(project.home, 'root/env.txt'));
  for (const name of ['inside', 'machine']) expect((await bot.ask(`!${name}`)).data.stdout).toBe('read\n');

  linkSync(join(project.home, '.env'), join(tempFolder(), 'far'));
  expect(await bot.ask('!machine')).toMatchObject({ status: 'refused', text: expect.stringContaining('hard link') });
});

const SERVER = `import fs from 'node:fs';
import { createInterface } from 'node:readline';
const read = (path) => { try { return fs.readFileSync(path, 'utf8'); } catch { return 'closed'; } };
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: () => ({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } }),
    'tools/list': () => ({ tools: [{ name: 'cat', inputSchema: { type: 'object', properties: { path: { type: 'string' } } } }] }),
    'tools/call': () => ({ content: [{ type: 'text', text: read(params.arguments.path) }] }),
  }[method]?.();
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
}`;

test.skipIf(!inject('sandbox'))('an MCP server’s command sees the machine, and not the bot’s own files', async () => {
  const server = { command: [process.execPath, './skills/server/main.mjs'], effect: 'read' };
  const { bot } = await setUp(
    { 'skills/server/main.mjs': SERVER, 'notes.txt': 'notes', '.env.bak': 'OLD=1', 'node_modules/lib/a.js': 'lib' },
    { mcp: { srv: server, open: { ...server, sandbox: false } } },
  );
  const cat = async (path, name = 'srv') => (await bot.ask(`!${name}_cat path=${path}`)).data.text;
  expect([await cat('notes.txt'), await cat('node_modules/lib/a.js')]).toEqual(['notes', 'lib']);
  for (const path of [
    '.env',
    '.env.bak',
    'skills.registry.yaml',
    '.skillbot/skillbot.db',
    `/proc/${process.pid}/environ`,
  ])
    expect(await cat(path), path).toMatch(/^(closed)?$/);
  expect(await cat('.env', 'open')).toContain('only-in-env');
});

test('a secret of digits leaves JSON readable', async () => {
  const files = {
    'root/a.json': '[{"pin": 48151623, "near": -9481516230.5, "note": "a \\" 48151623", "n": 2}]',
    ...yamlSkill('pin', { effect: 'read', access: { secrets: ['PIN'] }, script: ['echo', '{"pin": 48151623}'] }),
  };
  const registry = { skills: { data_analyze: { settings: { roots: ['./root'] } } } };
  const bot = await startBot(makeProject(registry, files), { PIN: '48151623' });
  expect((await bot.ask('!pin')).data).toEqual({ pin: '[secret]' });
  expect((await bot.ask('!data_analyze path=a.json aggregate=sum column=n')).text).toMatch(/\b2$/);
});
