import { expect, inject, test } from 'vitest';
import { startDiscord } from '../stand-ins/discord.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { startTerminal } from '../stand-ins/terminal.ts';
import { cardNumber, connect, postWith } from '../support/chat.ts';
import { noteSkill } from '../support/project.ts';
import { onBothStores, startRedis } from '../support/stores.ts';

const [MINUTE, HOUR] = [60_000, 3_600_000];
const count = (chat, text) => chat.posts.filter((post) => post.text.includes(text)).length;
/** A clock that stands at this time now. */
const clockAt = (time) => ({ ahead: Date.parse(time) - Date.now() });

onBothStores('schedules', (storeEnv) => {
  async function setUp({
    start = startSlack,
    files = noteSkill({ effect: 'write', allow: ['everyone'] }),
    registry,
  } = {}) {
    const chat = await start('http');
    const { bot: first, launch, project } = await connect(chat, { env: await storeEnv(), files, registry });
    await first.stop();
    const clock = clockAt('2027-01-12T02:18Z');
    const say = (name, text, options) => chat.say(name, text, { at: Date.now() + clock.ahead, ...options });
    return {
      chat,
      say,
      clock,
      project,
      launch: () => launch(clock),
      bot: await launch(clock),
      effects: () => project.lines('effects.txt'),
    };
  }

  test('an admin can see and cancel a schedule that another made in private', async () => {
    const { chat, say, clock, effects, bot } = await setUp();
    await say('dev', 'schedule in 2 minutes !note hidden', { direct: true });
    const [, id] = /\(([0-9a-f]{6})\)/.exec((await postWith(chat, 'Scheduled *The note skill')).text);
    await say('ops', `!task_cancel ${id}`, { direct: true });
    await expect.poll(() => chat.posts.length).toBe(2);
    await say('lead', `!task_cancel ${id}`, { direct: true });
    await postWith(chat, 'Cancelled');
    expect(chat.posts[1].text).not.toMatch(/Cancelled|hidden/);
    clock.ahead += 3 * MINUTE;
    await say('dev', '!note after');
    await bot.idle('slack');
    expect(effects()).toEqual(['after']);
  });

  test('a day that is named after "skip" is never dropped', async () => {
    const { chat, say } = await setUp();
    await say('dev', 'remind me every day at 9am to stretch');
    await postWith(chat, 'I will remind you');
    await say('dev', '!task_skip said="leave out Jan 14"');
    expect((await postWith(chat, 'I will skip 2027-01-14')).text).not.toContain('14 Jan');
    await say('dev', '!task_skip said="skip next week"');
    await postWith(chat, 'Which day');
  });

  test('snooze never brings a finished run back', async () => {
    const { chat, say, clock, effects } = await setUp();
    await say('dev', 'schedule in 2 minutes !note pay');
    const [, id] = /\(([0-9a-f]{6})\)/.exec((await postWith(chat, 'Scheduled *The note skill')).text);
    clock.ahead += 3 * MINUTE;
    await postWith(chat, 'Noted pay');
    await say('dev', `snooze ${id}`);
    await postWith(chat, 'no run before then');
    expect(effects()).toEqual(['pay']);
  });

  test('a reminder is echoed in the person’s zone, comes once in its thread from two processes, and can be snoozed', async () => {
    const { chat, say, clock, launch, bot } = await setUp();
    await launch();
    chat.zones.U_DEV = 'Asia/Shanghai';
    const thread = await say('dev', 'remind me in 2 minutes to undo this');
    await postWith(chat, '10:20 (Asia/Shanghai): undo this');
    clock.ahead += 2 * MINUTE;
    expect(await postWith(chat, 'your reminder')).toMatchObject({
      replyTo: thread.id,
      text: `${chat.mention('dev')}, your reminder:\nundo this`,
    });
    await say('dev', 'snooze for 30 minutes', { thread });
    await postWith(chat, 'Snoozed until');
    clock.ahead += 30 * MINUTE;
    await expect.poll(() => count(chat, 'your reminder')).toBe(2);
    await bot.idle('slack');
    expect(count(chat, 'your reminder')).toBe(2);
  });

  test('on Discord a reminder pings its owner alone, and one that was due while the bot was down says so', async () => {
    const { chat, say, clock, launch, bot } = await setUp({
      start: startDiscord,
      registry: { time_zones: { default: 'UTC' } },
    });
    await say('dev', 'remind me at 9am @everyone lunch');
    await postWith(chat, 'I will remind you');
    await bot.stop();
    clock.ahead += 12 * HOUR;
    await launch();
    expect(await postWith(chat, 'your reminder')).toMatchObject({
      pings: ['discord:102'],
      text: expect.stringMatching(/due Tue.*09:00.*@everyone lunch/s),
    });
  });

  test('twenty hourly jobs and twelve hours down give one catch-up each, with the skipped runs reported', async () => {
    const { chat, say, clock, launch, bot, effects } = await setUp();
    for (let job = 0; job < 20; job++) await say('dev', `every hour !note job${job}`);
    await expect.poll(() => count(chat, 'Scheduled *The note skill')).toBe(20);
    await bot.stop();
    clock.ahead += 12 * HOUR + MINUTE;
    const restarted = await launch();
    await expect.poll(() => count(chat, 'I skipped 11 later runs')).toBe(20);
    await restarted.idle('slack');
    expect([effects().length, new Set(effects()).size]).toEqual([20, 20]);
  });

  test('a risky job is approved each time, in its channel, and has its owner’s rights of that moment', async () => {
    const { chat, say, clock, project, bot, effects } = await setUp({
      files: noteSkill({ allow: ['everyone'] }),
      registry: { time_zones: { default: 'UTC' } },
    });
    await say('dev', 'every day at 3am !note backup');
    await postWith(chat, 'Scheduled *The note skill');
    clock.ahead += HOUR;
    const card = await cardNumber(chat, 1);
    expect([card.channel, card.replyTo, effects()]).toEqual(['C1', undefined, []]);
    await chat.click('lead', card, 'Approve');
    await postWith(chat, 'Noted backup');
    clock.ahead += 24 * HOUR;
    await cardNumber(chat, 2);
    project.write('skills.registry.yaml', { skills: { note: { allow: ['admin'] } } });
    await expect.poll(() => bot.logs.join('')).toContain('Reloaded');
    clock.ahead += 24 * HOUR;
    await postWith(chat, 'You may not');
    expect(effects()).toEqual(['backup']);
  });

  test('schedules are listed where they were made, and skipped or cancelled by their owner alone', async () => {
    const { chat, say, clock, bot, effects } = await setUp({ registry: { time_zones: { default: 'UTC' } } });
    await say('dev', 'remind me tomorrow about the interview', { direct: true });
    await say('dev', 'every weekday at 9 !note standup');
    const [id] = /(?<=\()[0-9a-f]{6}/.exec((await postWith(chat, 'Scheduled *The note skill')).text);
    await say('dev', "what's scheduled? skip tomorrow");
    const { text } = await postWith(chat, 'I will skip');
    expect(text).toMatch(/<@U_DEV>.*Next:\nTue, 12 Jan.*\nThu, 14 Jan/s);
    expect(text).not.toContain('interview');
    await say('ops', `cancel schedule ${id}`);
    await postWith(chat, 'Only its owner');
    clock.ahead += 7 * HOUR;
    await postWith(chat, 'Noted standup');
    clock.ahead += 24 * HOUR;
    await postWith(chat, 'your reminder');
    await say('dev', 'cancel the standup schedule');
    await postWith(chat, 'Cancelled for good');
    clock.ahead += 48 * HOUR;
    await say('dev', 'list my schedules');
    await postWith(chat, 'Nothing is scheduled');
    await bot.idle('slack');
    expect(effects()).toEqual(['standup']);
  });
});

test.skipIf(!inject('redis'))('a reminder outlives a restart of Redis, and fires once', async () => {
  const [redis, chat] = [await startRedis(), await startSlack('http')];
  const { bot } = await connect(chat, { env: { REDIS_URL: redis.url } });
  await chat.say('dev', 'remind me in 1 minute to stretch');
  await postWith(chat, 'I will remind you');
  await bot.idle('slack');
  await redis.stop();
  bot.clock.ahead = MINUTE;
  await redis.start();
  await postWith(chat, 'your reminder');
  await bot.idle('slack');
  expect(count(chat, 'your reminder')).toBe(1);
});

test('the terminal chat shows a reminder when it is due', async () => {
  const chat = startTerminal();
  const { bot } = await connect(chat);
  await chat.say('dev', 'remind me in 1h to stretch');
  await postWith(chat, 'I will remind you');
  bot.clock.ahead = HOUR;
  await postWith(chat, 'your reminder:\nstretch');
});
