// npm run bench -- speed

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { MAIN } from '../support/bot.ts';
import { makeProject, moduleSkill } from '../support/project.ts';
import { onBothStores, startRedis } from '../support/stores.ts';
import { quantile, startLoad } from './load.ts';
import { print } from './setup.ts';

// Each round has fresh processes, and the bots take turns, because a shared machine's speed drifts.
const [ROUNDS, MESSAGES, PEOPLE] = [3, 6000, 500];
const peer = (name) => [fileURLToPath(new URL(`peers/${name}.js`, import.meta.url))];
const durableRedis = async () => ({ REDIS_URL: (await startRedis('--appendfsync', 'always')).url });

function pingProject(run = "() => 'pong'", registry = {}) {
  return makeProject(registry, moduleSkill('ping', { effect: 'pure', patterns: ['ping'] }, `run: ${run}`)).home;
}

test('throughput beside bare Bolt and Chat SDK', async () => {
  const load = await startLoad();
  const command = (n) => `!calculator ${n} * 7`;
  const skillbot = async (env) => [[MAIN, 'start'], { cwd: makeProject().home, ...env }];
  const bots = {
    Bolt: [command, async () => [peer('bolt')]],
    'Chat SDK': [command, async () => [peer('chat-sdk'), await durableRedis()]],
    'Skillbot, embedded': [command, () => skillbot()],
    'Skillbot, Redis': [command, async () => skillbot(await durableRedis())],
    'Skillbot, plain words': [(n) => `could you work out ${n} times 7 for me`, () => skillbot()],
  };
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const results = {};
    for (const [name, [text, settings]] of Object.entries(bots)) {
      const bot = await load.start(...(await settings()));
      results[name] = await load.run({ ...bot, text }, MESSAGES, PEOPLE);
      bot.stop();
    }
    rounds.push(results);
  }
  for (const name of Object.keys(bots)) {
    const beside = (other) =>
      +quantile(
        rounds.map((each) => each[name].perSecond / each[other].perSecond),
        0.5,
      ).toFixed(2);
    print({
      name,
      per_second: Math.round(
        quantile(
          rounds.map((each) => each[name].perSecond),
          0.5,
        ),
      ),
      of_bolt: beside('Bolt'),
      of_chat_sdk: beside('Chat SDK'),
      ack_p99_ms: Math.round(
        quantile(
          rounds.flatMap((each) => each[name].acks),
          0.99,
        ),
      ),
    });
  }
});

onBothStores('one process', (storeEnv) => {
  test('from a warm start to a first reply, and memory when idle', async () => {
    const [load, settings] = [await startLoad(), { cwd: pingProject(), ...(await storeEnv()) }];
    const times = [];
    for (let n = 0; n < 5; n++) {
      const { firstReplyMs, stop } = await load.start([MAIN, 'start'], settings);
      times.push(firstReplyMs);
      stop();
    }
    const bot = await load.start([MAIN, 'start'], settings);
    await sleep(30_000);
    print({ redis: 'REDIS_URL' in settings, first_reply_ms: quantile(times.slice(1), 0.5), idle_mb: bot.residentMb() });
  });

  test('memory over 100,000 requests', async () => {
    const [load, settings] = [await startLoad(), { cwd: pingProject(), ...(await storeEnv()) }];
    const bot = await load.start([MAIN, 'start'], settings);
    const mb = [];
    for (let n = 0; n < 10; n++) {
      await load.run(bot, 10_000);
      mb.push(bot.residentMb());
    }
    print({ redis: 'REDIS_URL' in settings, mb_after_each_10000: mb });
  });
});

test('from one worker to four, on a skill that waits half a second', async () => {
  const load = await startLoad();
  const settings = {
    cwd: pingProject("() => sleep(500, 'pong')", { limits: { per_skill: 32 } }),
    ...(await durableRedis()),
    listens: false,
  };
  const gateway = await load.start([MAIN, 'start', '--role', 'gateway'], settings);
  for (let workers = 1; workers <= 4; workers++) {
    await load.start([MAIN, 'start', '--role', 'worker'], settings);
    await load.run(gateway, 200 * workers, 40 * workers);
    print({ workers, per_second: Math.round((await load.run(gateway, 1000 * workers, 40 * workers)).perSecond) });
  }
});

test('from a kill until another worker has answered', async () => {
  const load = await startLoad();
  const cwd = pingProject(
    "() => fs.existsSync(home('began')) ? 'pong' : fs.writeFileSync(home('began'), '') ?? sleep(20_000)",
  );
  const settings = { cwd, ...(await durableRedis()), listens: false };
  const [doomed] = [await load.start([MAIN, 'start'], settings), await load.start([MAIN, 'start'], settings)];
  const answered = load.run(doomed, 1, 1);
  await expect.poll(() => existsSync(join(cwd, 'began'))).toBe(true);
  doomed.stop();
  const killedAt = performance.now();
  await answered;
  print({ resumed_after_ms: Math.round(performance.now() - killedAt) });
});
