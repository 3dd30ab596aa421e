import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { runCommand, runJson, spawnBot, startBot } from '../support/bot.ts';
import { connect, PLATFORMS, postWith } from '../support/chat.ts';
import { makeProject, noteSkill } from '../support/project.ts';
import { startRedis } from '../support/stores.ts';

describe.skipIf(!inject('redis')).each(['Slack over Socket Mode', 'Discord'])('%s', (platform) => {
  test('a gateway only stores, and a worker that listens to nothing does the rest', async () => {
    const chat = await PLATFORMS[platform]();
    const env = { REDIS_URL: (await startRedis()).url };
    const registry = { roles: { oncall: [chat.group('dev')] } };
    const files = noteSkill({ allow: ['oncall'] });
    const start = (project, all) => spawnBot(project, all, '--role', 'gateway');
    const { project } = await connect(chat, { env, registry, files, start });
    await chat.say('dev', '!note apart', { direct: true });
    await expect
      .poll(async () => (await runJson(project, ['trace', '--thread', chat.id('dev').split(':')[1]], env))[0]?.status)
      .toBe('running');
    expect(chat.posts).toEqual([]);

    const connections = chat.sockets.clients.size;
    await spawnBot(project, { ...chat.env, ...env }, '--role', 'worker');
    await chat.click('lead', await postWith(chat, 'Approve'), 'Approve');
    await postWith(chat, 'Noted apart');
    expect([project.lines('effects.txt'), chat.sockets.clients.size]).toEqual([['apart'], connections]);
  });
});

test('a role needs Redis', async () => {
  const { code, stderr } = await runCommand(makeProject(), ['start', '--role', 'worker']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('needs REDIS_URL')]);
});

/** The steps are those of docs/operations.md. */
async function restoresWithoutRepeating(env, { save, load }) {
  const project = makeProject({}, noteSkill());
  const before = await startBot(project, env);
  await before.ask('remember that the code word is maple');
  const card = await before.ask('!note once');
  const file = join(project.home, 'backup');
  await save(project, file);
  await before.answer(card, 'approve');
  await before.stop();

  await load(project, file);
  const after = await startBot(project, env);
  expect((await after.ask('!memory_get')).text).toContain('maple');
  expect((await after.answer(card, 'approve')).text).toContain('restored from a backup');
  await after.answer(await after.ask('!note new'), 'approve');
  expect(project.lines('effects.txt')).toEqual(['once', 'new']);
}

test('the embedded store is restored, and what happened after its backup does not happen again', () =>
  restoresWithoutRepeating(
    {},
    {
      async save(project, file) {
        await runCommand(project, ['backup', file]);
        expect(statSync(file).mode & 0o777).toBe(0o600);
      },
      async load(project, file) {
        rmSync(join(project.home, '.skillbot/skillbot.db'));
        project.write('.skillbot/skillbot.db-wal', '');
        expect((await runJson(project, ['restore', file])).error).toContain('move the data folder aside');
        rmSync(join(project.home, '.skillbot'), { recursive: true });
        expect((await runJson(project, ['restore', project.registry])).error).toContain('not a database');
        await runCommand(project, ['restore', file]);
      },
    },
  ));

test.skipIf(!inject('redis'))('and so is Redis', async () => {
  const redis = await startRedis('--repl-diskless-sync-delay', '0');
  const env = { REDIS_URL: redis.url };
  await restoresWithoutRepeating(env, {
    save: () => redis.cli('--rdb', join(redis.folder, 'dump.rdb')),
    async load(project) {
      await redis.stop();
      rmSync(join(redis.folder, 'appendonlydir'), { recursive: true });
      await redis.start();
      expect((await runJson(project, ['restore'], env)).error).toContain('is empty');
      await redis.stop();
      rmSync(join(redis.folder, 'appendonlydir'), { recursive: true });
      await redis.start('--appendonly', 'no');
      await redis.cli('config', 'set', 'appendonly', 'yes');
      await runCommand(project, ['restore'], env);
    },
  });
});
