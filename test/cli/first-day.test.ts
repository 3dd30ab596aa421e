import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { startDiscord } from '../stand-ins/discord.ts';
import { startModelFor } from '../stand-ins/model.ts';
import { startProxy } from '../stand-ins/proxy.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { runJson, spawnBot, spawnCommand } from '../support/bot.ts';
import { postWith } from '../support/chat.ts';
import { makeProject } from '../support/project.ts';
import { startRedis } from '../support/stores.ts';

test('both platforms, their sockets and the model are reached through the proxy in .env', async () => {
  const proxy = await startProxy('bot:plain-test-value-81');
  const [slack, discord] = [await startSlack('socket'), await startDiscord()];
  const model = await startModelFor({ prose: 'A compact set.' });
  for (const chat of [slack, discord]) chat.reach = proxy.behind;
  const env = Object.entries({ ...slack.env, ...discord.env, ...model.env }).map(([name, value]) => [
    name,
    proxy.behind(value),
  ]);
  const project = makeProject({ roles: discord.roles }, { '.env': `https_proxy=${proxy.url}\n` });
  await spawnBot(project, { ...Object.fromEntries(env), NODE_EXTRA_CA_CERTS: proxy.cert });
  for (const chat of [slack, discord]) {
    await chat.say('dev', 'explain bloom filters');
    await postWith(chat, 'A compact set.');
  }
});

test('behind the proxy, Discord’s gateway must still show a certificate that is trusted', async () => {
  const proxy = await startProxy('bot:plain-test-value-81');
  const discord = Object.assign(await startDiscord(), { reach: proxy.behind });
  const env = { ...discord.env, HTTPS_PROXY: proxy.url, NO_PROXY: '127.0.0.1' };
  const bot = spawnCommand(makeProject(), ['start'], env);
  await expect.poll(() => bot.stderr).toMatch(/self.signed certificate/);
  expect([discord.logins, bot.stderr.includes('plain-test-value-81')]).toEqual([0, false]);
});

test('doctor tells a bubblewrap that is blocked from one that is missing', async () => {
  const project = makeProject(
    {},
    { 'bin/bwrap': '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1' },
  );
  const adviceWith = async (PATH) => (await runJson(project, ['doctor'], { PATH })).checks[0].fix;
  expect(await adviceWith(project.home)).toBe('Install bubblewrap.');
  chmodSync(join(project.home, 'bin/bwrap'), 0o755);
  expect(await adviceWith(join(project.home, 'bin'))).toContain('bwrap-userns-restrict');
});

test.skipIf(!inject('redis'))(
  'doctor warns of a managed Redis, which cannot keep an append-only file, and passes',
  async () => {
    const redis = await startRedis('--appendonly', 'no', '--rename-command', 'CONFIG', '');
    const { code, checks } = await runJson(makeProject(), ['doctor'], { REDIS_URL: redis.url });
    expect([code, checks.find(({ name }) => name === 'store')]).toMatchObject([0, { status: 'warning' }]);
  },
);
