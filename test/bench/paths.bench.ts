// npm run bench -- paths

import { spawnSync } from 'node:child_process';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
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

const run = (main, cwd, ...args) =>
  expect(spawnSync(process.execPath, [main, ...args], { cwd, env }).status).toBeLessThan(10);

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

test('one call through each door, with a small and a large input', async () => {
  const call = { skill: 'calculator', args: { expression: '${event.sum}' } };
  const registry = {
    hooks: { sums: { verify: 'bearer', secret: '${secrets.HOOK}', channel: 'slack:C1', text: 'A sum', run: call } },
    clients: { agent: { token: '${secrets.CLIENT}' } },
    limits: { per_hook: 100_000 },
    skills: { calculator: { allow: ['everyone', 'hook:sums', 'client:agent'] } },
  };
  const load = await startLoad();
  const bot = await load.start([MAIN, 'start'], { cwd: makeProject(registry).home, HOOK: TOKEN, CLIENT: `${TOKEN}0` });
  const client = new Client({ name: 'bench', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${TOKEN}0` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`http://127.0.0.1:${bot.port}/mcp`), { requestInit }));
  async function event(sum, labels) {
    const answered = load.next('= ');
    const body = JSON.stringify({ sum, labels });
    await fetch(`http://127.0.0.1:${bot.port}/hooks/sums`, {
      method: 'POST',
      headers: { authorization: `Bearer ${TOKEN}` },
      body,
    });
    await answered;
  }
  for (const terms of [2, 100]) {
    const sum = (n) => Array(terms).fill(n).join('+');
    const labels = Array(terms * 50).fill({ name: 'service', value: 'worker' });
    print({
      terms,
      chat_ms: await medianMs(200, () => load.run({ ...bot, text: (n) => `!calculator ${sum(n % 1000)}` }, 1, 1)),
      hook_ms: await medianMs(200, (n) => event(sum(n), labels)),
      mcp_ms: await medianMs(200, async (n) =>
        expect((await client.callTool({ name: 'calculator', arguments: { expression: sum(n) } })).isError).toBe(false),
      ),
    });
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
