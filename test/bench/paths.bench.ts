// npm run bench -- paths

import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import Database from 'libsql';
import { expect, test } from 'vitest';
import { scheduleWrite } from '../../core/conversation/schedules/record.ts';
import { openStore } from '../../core/storage/open.ts';
import { MAIN } from '../support/bot.ts';
import { RELEASED_MAIN } from '../support/prerequisites.ts';
import { makeProject, tempFolder, yamlSkill } from '../support/project.ts';
import { onBothStores } from '../support/stores.ts';
import { quantile, startLoad } from './load.ts';
import { print } from './setup.ts';

const TOKEN = 'plain-test-value-81';
const env = { PATH: process.env.PATH, SKILLBOT_EMBEDDINGS: 'off' };

async function medianMs(times, work) {
  const all = [];
  for (let n = 0; n < times; n++) {
    const startedAt = performance.now();
    await work(n);
    all.push(performance.now() - startedAt);
  }
  return +quantile(all, 0.5).toFixed(1);
}

const run = (main, cwd, ...args) => expect(spawnSync(process.execPath, [main, ...args], { cwd, env }).status).toBe(0);

test('one command, beside the released build', async () => {
  const builds = Object.entries({ released: RELEASED_MAIN, current: MAIN }).map(([name, main]) => ({
    name,
    main,
    cwd: tempFolder(),
    ms: [],
  }));
  for (const { main, cwd } of builds) run(main, cwd, 'init', '--yes');
  for (let round = 0; round < 9; round++)
    for (const { main, cwd, ms } of builds) ms.push(await medianMs(1, () => run(main, cwd, 'ask', 'what is 2+2')));
  print(Object.fromEntries(builds.map(({ name, ms }) => [`${name}_ms`, quantile(ms, 0.5)])));
});

test('a start with 100 skills and with 1,000', async () => {
  const load = await startLoad();
  for (const count of [100, 1000]) {
    const skills = Array.from({ length: count }, (_, n) =>
      yamlSkill(`restart_${n}`, {
        examples: [`restart unit${n} in prod`, `please bounce the staging unit${n}`, `can you reboot unit${n}`],
        input: { type: 'object', properties: { env: { enum: ['staging', 'prod'], description: `of unit${n}` } } },
        command: ['true'],
      }),
    );
    const { home } = makeProject({}, Object.assign({}, ...skills));
    const firstReply = async (text) => {
      const bot = await load.start([MAIN, 'start'], { cwd: home });
      if (text) await load.run({ ...bot, text }, 1, 1);
      bot.stop();
    };
    await firstReply();
    print({
      skills: count,
      to_a_command_ms: await medianMs(3, () => firstReply()),
      to_plain_words_ms: await medianMs(3, () => firstReply(() => 'could you work out 6 times 7')),
    });
  }
});

/** For each skill, its arguments at a size: 1 is usual, and 10 is ten times that. */
const CALLS = {
  calculator: (size) => ({
    expression: Array(5 * size)
      .fill('17.5')
      .join('+'),
  }),
  text_extract: (size) => ({
    text: 'Pay $40 to ops@example.com by 2024-05-01, see https://example.com/a. '.repeat(10 * size),
  }),
  code_format: (size) => ({ language: 'json', code: JSON.stringify(Array(30 * size).fill([1, 2, 3])) }),
  file_read: (size) => ({ path: `${size}/sales.csv`, contains: 'team7,', tail: true, lines: 5 }),
  file_search: (size) => ({ query: `note ${size}x`, limit: 5 }),
  doc_search: (size) => ({ question: `where does van ${size * 7} park?` }),
  data_analyze: (size) => ({ path: `${size}/sales.csv`, aggregate: 'sum', column: 'amount', group_by: 'team' }),
  sql_query: (size) => ({ query: `SELECT team, sum(amount) FROM sales WHERE rowid <= ${2000 * size} GROUP BY team` }),
  shell_run: (size) => ({ command: `tail -n ${10 * size} 1/sales.csv` }),
};

function projectForCalls() {
  const rows = Array.from({ length: 20_000 }, (_, n) => `team${n % 9},${(n * 37) % 1000}.5`);
  const files = [1, 10].flatMap((size) => [
    [`files/${size}/sales.csv`, ['team,amount', ...rows.slice(0, 2000 * size)].join('\n')],
    ...Array.from({ length: 50 * size }, (_, n) => [
      `files/${size}/note ${size}x${n}.md`,
      `Van ${n} parks in bay ${n % 13}.`,
    ]),
  ]);
  const names = Object.keys(CALLS);
  const settings = {
    sql_query: { databases: { app: './app.db' } },
    shell_run: { roots: ['./files'], commands: ['tail -n <number> <file>'] },
    ...Object.fromEntries(
      ['file_read', 'file_search', 'doc_search', 'data_analyze'].map((name) => [name, { roots: ['./files'] }]),
    ),
  };
  const hookFor = (skill) => {
    const args = Object.fromEntries(Object.keys(CALLS[skill](1)).map((key) => [key, `\${event.${key}}`]));
    return { verify: 'bearer', secret: '${secrets.HOOK}', channel: 'slack:C1', text: 'An event', run: { skill, args } };
  };
  const termsOf = (name) => ({
    allow: ['everyone', `hook:${name}`, 'client:agent'],
    approval: false,
    settings: settings[name],
  });
  const registry = {
    hooks: Object.fromEntries(names.map((name) => [name, hookFor(name)])),
    clients: { agent: { token: '${secrets.CLIENT}' } },
    limits: { per_hook: 100_000 },
    skills: Object.fromEntries(names.map((name) => [name, termsOf(name)])),
  };
  const project = makeProject(registry, Object.fromEntries(files));
  const database = new Database(join(project.home, 'app.db'));
  const values = rows.map((row) => `('${row.replace(',', "',")})`);
  database.exec(`CREATE TABLE sales (team, amount); INSERT INTO sales VALUES ${values}`);
  database.close();
  return project;
}

test('each kind of skill through each way in, with a usual input and ten times that', async () => {
  const [load, { home }, secrets] = [await startLoad(), projectForCalls(), { HOOK: TOKEN, CLIENT: `${TOKEN}0` }];
  const bot = await load.start([MAIN, 'start'], { cwd: home, ...secrets });
  const client = new Client({ name: 'bench', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${secrets.CLIENT}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`http://127.0.0.1:${bot.port}/mcp`), { requestInit }));
  async function event(name, args) {
    // The event's own post, and the result.
    const answered = load.next('', 2);
    const headers = { authorization: `Bearer ${TOKEN}`, 'idempotency-key': randomUUID() };
    await fetch(`http://127.0.0.1:${bot.port}/hooks/${name}`, { method: 'POST', headers, body: JSON.stringify(args) });
    await answered;
  }
  for (const [name, argsAt] of Object.entries(CALLS)) {
    for (const size of [1, 10]) {
      const args = argsAt(size);
      const line = [`!${name}`, ...Object.entries(args).map(([key, value]) => `${key}="${value}"`)].join(' ');
      const call = async () =>
        expect((await client.callTool({ name, arguments: args })).structuredContent.status).toBe('done');
      print({
        name,
        size,
        mcp_ms: await medianMs(21, call),
        chat_ms: await medianMs(21, () => load.run({ ...bot, text: () => line }, 1, 1)),
        hook_ms: await medianMs(21, () => event(name, args)),
        cli_ms: await medianMs(3, () => run(MAIN, home, 'ask', line)),
      });
    }
  }
  await client.close();
});

onBothStores('schedules', (storeEnv) => {
  test('10,000 that are due at once', async () => {
    const [load, { home }, variables] = [await startLoad(), makeProject(), await storeEnv()];
    const store = await openStore(variables.REDIS_URL, `${home}/.skillbot`, console);
    const bot = await load.start([MAIN, 'start'], { cwd: home, ...variables });
    const nextAt = Date.now() + 5000;
    const writes = Array.from({ length: 10_000 }, (_, n) => {
      const origin = {
        id: `made-${n}`,
        surface: 'slack',
        user: `slack:U${n % 500}`,
        channel: 'C1',
        thread: `${n}`,
        sentAt: Date.now(),
      };
      const timing = { at: nextAt, zone: 'UTC' };
      const schedule = {
        format: 2,
        id: `${n}`,
        origin,
        maker: 'task_reminder',
        task: { say: 'stretch' },
        timing,
        nextAt,
        skips: [],
      };
      return store.commit([scheduleWrite({ key: `schedule:${n}`, version: 0, schedule })]);
    });
    await Promise.all(writes);
    await store.close();
    await load.next('stretch', writes.length);
    print({ redis: 'REDIS_URL' in variables, per_second: Math.round((1000 * writes.length) / (Date.now() - nextAt)) });
    bot.stop();
  });
});
