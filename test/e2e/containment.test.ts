import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer, connect as dial } from 'node:net';
import { expect, inject, onTestFinished, test } from 'vitest';
import { keyOf } from '../../core/engine/records.ts';
import { indexes } from '../../core/request/requests.ts';
import { freePort } from '../stand-ins/loopback.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { runCommand, spawnBot, startBot } from '../support/bot.ts';
import { connect, postWith } from '../support/chat.ts';
import { makeProject, moduleSkill, noteSkill, yamlSkill } from '../support/project.ts';
import { onBothStores, startRedis } from '../support/stores.ts';

const readiness = async ({ port }) => {
  const response = await fetch(`http://127.0.0.1:${port}/readyz`);
  return `${response.status} ${await response.text()}`;
};

test.each([
  ['a stream with no listener', "fs.createReadStream('/no/such/file');", 'ENOENT'],
  ['a timer', "setTimeout(() => { throw new Error('Late'); });", 'Late'],
  ['process.exit', 'process.exit(1);', 'may not end the process'],
])('an error from %s fails that request once, and no other', async (_, code, cause) => {
  const chat = await startSlack('http');
  const files = {
    ...noteSkill({ effect: 'read', allow: ['everyone'] }, { name: 'faulty', andThen: `${code} await sleep(5000);` }),
    ...moduleSkill('patient', { effect: 'pure' }, "async run() { await until('go'); return 'Waited'; }"),
  };
  const { bot, project } = await connect(chat, { files, start: spawnBot });
  await chat.say('ops', '!patient');
  await chat.say('dev', '!faulty once');
  expect((await postWith(chat, 'faulty skill (once)” failed')).text).toContain(cause);
  project.write('go', '');
  await postWith(chat, 'Waited');
  expect([project.lines('effects.txt'), bot.child.exitCode]).toEqual([['once'], null]);
});

test('progress that is no text does no harm', async () => {
  const body = "async run(_, { progress }) { progress(42); await until('go'); return 'Ended'; }";
  const chat = await startSlack('http');
  const { project } = await connect(chat, { files: moduleSkill('count', { effect: 'pure' }, body) });
  await chat.say('dev', '!count');
  await postWith(chat, '42');
  project.write('go', '');
  await postWith(chat, 'Ended');
});

onBothStores('a record that cannot be read', (storeEnv) => {
  test('is set aside, its person and the admins are told, and all else goes on', async () => {
    const chat = await startSlack('http');
    const { bot, project } = await connect(chat, { env: await storeEnv(), files: noteSkill({ allow: ['everyone'] }) });
    const { store } = bot.core;
    async function spoil(index, change) {
      const [key] = await store.range(index);
      const { version, value } = await store.get(key);
      await store.commit([{ key, version, value: change(value), indexes: new Map([[index, 1]]) }]);
    }
    await chat.say('dev', '!note one');
    await postWith(chat, 'Approve');
    await chat.say('dev', 'remind me in 1h to stretch');
    await postWith(chat, 'I will remind you');
    await bot.idle('slack');
    const open = indexes.open({ user: chat.id('dev') });
    await spoil(open, (text) => JSON.stringify({ ...JSON.parse(text), activity: { progress: 42 } }));
    await spoil('schedules-due:slack', () => '{"cut');

    await chat.say('dev', 'what is 6 * 7');
    await postWith(chat, '= 42');
    await postWith(chat, 'cannot tell how far it got');
    const told = () => chat.posts.filter(({ text }) => text.includes('I set it aside'));
    await expect.poll(told).toHaveLength(2);
    expect(
      told()
        .map(({ text }) => text)
        .join(),
    ).toContain('activity.progress');
    expect([await store.range(open), project.lines('effects.txt')]).toEqual([[], []]);
  });
});

test('a record that could not be read back is not written, and its request ends', async () => {
  const bot = await startBot(makeProject({}, moduleSkill('odd', { effect: 'pure' }, "run: () => 'x'")));
  // As a fault of the bot's own would.
  bot.core.catalog.skills.get('odd').manifest.version = 7;
  const report = await bot.ask('!odd');
  expect(report).toMatchObject({ status: 'failed', text: expect.stringContaining('could not finish that') });
  expect((await bot.core.store.get(keyOf(report.request_id))).value).not.toContain('"version":7');
});

test('a runaway pattern holds nothing up, and check names it', async () => {
  const input = (title) => ({ type: 'object', properties: { title: { type: 'string', ...title } } });
  const skill = (name, more) => yamlSkill(name, { effect: 'pure', command: ['echo', 'ran'], input: input(), ...more });
  const project = makeProject(
    {},
    {
      ...skill('ticket', { patterns: ['open ticket (?<title>(?:\\w+ ?)+)'] }),
      ...skill('twice', { patterns: ['file (?<title>(?:\\w|\\d)+)'] }),
      ...skill('sound', { patterns: ['name (?<title>\\w+(?: \\w+)*)'] }),
      ...skill('schema', { input: input({ pattern: '^(\\w+\\s?)*$' }) }),
    },
  );
  const bot = await startBot(project);
  const sentence = 'the printer on the second floor is jammed again and again, please help';
  await bot.ask(`open ticket ${sentence}`);
  expect(bot.logs.join('')).toContain('A pattern of ticket took too long');
  expect((await bot.ask(`!schema ${sentence}`)).text).toContain('takes too long');
  expect((await bot.ask('open ticket printer')).status).toBe('done');

  const { code, stdout } = await runCommand(project, ['check']);
  const named = [...stdout.matchAll(/team\/(\w+)\/skill.yaml:\d+: .* can match one text in very many ways/g)];
  expect([code, named.map(([, name]) => name)]).toEqual([2, ['schema', 'ticket', 'twice']]);
});

test('a disk that takes no more shows in readiness, with the cause, until it has room', async () => {
  const chat = await startSlack('http');
  // A limit on the size of files stands in for a full disk, which sends no signal.
  const env = { NODE_OPTIONS: "--import=data:text/javascript,process.on('SIGXFSZ',Object)" };
  const { bot } = await connect(chat, { env, start: spawnBot });
  const limit = (bytes) => execFileSync('prlimit', [`--pid=${bot.child.pid}`, `--fsize=${bytes}:unlimited`]);
  limit(4096);
  expect(await readiness(bot)).toMatch(/^503 .*the disk of .* is full/);
  limit('unlimited');
  expect(await readiness(bot)).toBe('200 ready\n');
  await chat.say('dev', 'what is 6 * 7');
  await postWith(chat, '= 42');
});

test.skipIf(!inject('redis'))('a Redis that became a replica is named, and the bot finds the new primary', async () => {
  const [old, next] = [await startRedis(), await startRedis()];
  const portOf = ({ url }) => Number(new URL(url).port);
  // Stands in for a name that is moved to the new primary. Open connections stay where they are.
  let primary = old;
  const name = createServer((client) => {
    const server = dial(portOf(primary), '127.0.0.1');
    for (const socket of [client, server]) socket.on('error', () => {});
    client.pipe(server).pipe(client);
  });
  await once(name.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void name.close());
  const chat = await startSlack('http');
  const env = { REDIS_URL: `redis://127.0.0.1:${name.address().port}` };
  const { bot, project } = await connect(chat, { env });

  await old.cli('replicaof', '127.0.0.1', `${portOf(next)}`);
  await expect.poll(() => readiness(bot)).toMatch(/^503 .*read-only replica/);
  expect((await runCommand(project, ['doctor'], env)).stdout).toMatch(/failed +store: .*read-only replica/);
  primary = next;
  await expect.poll(() => readiness(bot)).toBe('200 ready\n');
  await chat.say('dev', 'remind me in 1 minute to stretch');
  await postWith(chat, 'I will remind you');
  bot.clock.ahead = 60_000;
  await postWith(chat, 'your reminder');
});

test.skipIf(!inject('redis'))('a Redis cluster is refused by name', async () => {
  const { url } = await startRedis('--cluster-enabled', 'yes', '--cluster-port', `${await freePort()}`);
  await expect(startBot(makeProject(), { REDIS_URL: url })).rejects.toThrow('is a cluster');
});
