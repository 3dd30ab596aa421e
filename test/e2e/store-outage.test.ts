import { describe, expect, inject, test } from 'vitest';
import { startDiscord } from '../stand-ins/discord.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { startBot } from '../support/bot.ts';
import { connect, postWith } from '../support/chat.ts';
import { makeProject, noteSkill } from '../support/project.ts';
import { startRedis } from '../support/stores.ts';

const readiness = async (bot) => (await fetch(`http://127.0.0.1:${bot.port}/readyz`)).status;

describe.skipIf(!inject('redis'))('while Redis is down', () => {
  test.each(['socket', 'http'])('Slack over %s is not acknowledged, so its retry is answered', async (transport) => {
    const [chat, redis] = [await startSlack(transport), await startRedis()];
    const { bot } = await connect(chat, { env: { REDIS_URL: redis.url } });
    await redis.stop();
    const message = chat.compose('dev', 'what is 12 * 12');
    expect(await message.send()).toBeUndefined();
    await postWith(chat, 'do not send it again');
    expect((await chat.command('dev', 'help')).text).toContain('could not confirm');
    expect(await readiness(bot)).toBe(503);

    await redis.start();
    await expect.poll(() => readiness(bot)).toBe(200);
    expect(await message.send(1)).toBeDefined();
    await postWith(chat, '144');
  });

  test('what Slack gave up on is caught up afterwards', async () => {
    const [chat, redis] = [await startSlack('http'), await startRedis('--appendfsync', 'always')];
    const { bot } = await connect(chat, { env: { REDIS_URL: redis.url } });
    await expect.poll(async () => (await bot.core.store.get('presence:slack'))?.value).toContain('heard');
    await redis.stop();
    chat.miss('dev', 'what is 12 * 12', { at: Date.now() + 60_000 });
    bot.clock.ahead = 20 * 60_000;
    await redis.start();
    await postWith(chat, '144');
  });

  test('a person on Discord is told, and their message is taken in once Redis is back', async () => {
    const [chat, redis] = [await startDiscord(), await startRedis('--appendfsync', 'always')];
    const { bot } = await connect(chat, { env: { REDIS_URL: redis.url }, files: noteSkill() });
    await expect.poll(async () => (await bot.core.store.get('presence:discord'))?.value).toContain('heard');
    await chat.say('lead', '!note x');
    const card = await postWith(chat, 'Approve');
    await redis.stop();
    await chat.miss('dev', 'what is 12 * 12').send();
    await postWith(chat, 'could not confirm');
    await chat.click('lead', card, 'Approve');
    expect(chat.notices[0].text).toContain('could not confirm');
    await redis.start();
    await postWith(chat, '144');
  });

  test('the result of an effect is held until it can be stored', async () => {
    const [chat, redis] = [await startSlack('http'), await startRedis('--appendfsync', 'always')];
    const andThen = "await until('go'); fs.writeFileSync(home('ended'), '\\n');";
    const { project } = await connect(chat, {
      env: { REDIS_URL: redis.url },
      files: noteSkill({ effect: 'write' }, { andThen }),
    });
    await chat.say('lead', '!note held');
    await expect.poll(() => project.lines('effects.txt')).toEqual(['held']);
    await redis.stop();
    project.write('go', '');
    await expect.poll(() => project.lines('ended')).toEqual(['']);
    await redis.start();
    await postWith(chat, 'Noted held');
    expect(project.lines('effects.txt')).toEqual(['held']);
  });

  test('a queue whose first job failed works afterwards', async () => {
    const redis = await startRedis();
    const { store } = (await startBot(makeProject(), { REDIS_URL: redis.url })).core;
    const add = () => store.queue('jobs').add({ id: '1', key: 'k' });
    redis.signal('SIGSTOP');
    await expect(add()).rejects.toThrow('timed out');
    redis.signal('SIGCONT');
    await expect(add()).resolves.toBeUndefined();
  });

  test('the bot does not start, nor on a Redis that evicts', async () => {
    const redis = await startRedis('--maxmemory-policy', 'allkeys-lru');
    await expect(startBot(makeProject(), { REDIS_URL: redis.url })).rejects.toThrow('Set it to noeviction');
    await redis.stop();
    await expect(startBot(makeProject(), { REDIS_URL: redis.url })).rejects.toThrow(/ECONNREFUSED.*REDIS_URL/);
  });
});
