import { expect, test } from 'vitest';
import { startDiscord } from '../stand-ins/discord.ts';
import { serve } from '../stand-ins/loopback.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { answersIn, cardNumber, connect, postWith } from '../support/chat.ts';
import { noteSkill, restartSkill } from '../support/project.ts';

async function setUp(transport = 'http', manifest = { allow: ['everyone'] }) {
  const chat = await startSlack(transport);
  const { bot, project } = await connect(chat, { files: noteSkill({ effect: 'write', slash: 'jot', ...manifest }) });
  async function effects() {
    await bot.idle('slack');
    return project.lines('effects.txt');
  }
  return { chat, bot, effects };
}

test('one mention as two kinds of event gets one reply, in either order or at once', async () => {
  const { chat, effects } = await setUp();
  const pair = (text) => {
    const { event } = chat.compose('dev', `!note ${text}`);
    return [event, { ...event, type: 'message', channel_type: 'channel' }];
  };
  for (const event of [...pair('a'), ...pair('b').reverse()]) await chat.event(event);
  await Promise.all(pair('c').map((event) => chat.event(event)));
  expect((await effects()).toSorted()).toEqual(['a', 'b', 'c']);
  expect(chat.posts).toHaveLength(3);
});

test('a copy that is filtered out does not use up the message, and an edit does not rerun it', async () => {
  const { chat, effects } = await setUp();
  const { event } = chat.compose('dev', '!note real');
  await chat.event({ ...event, type: 'message', subtype: 'channel_join' });
  await chat.event(event);
  await chat.event({ ...event, text: '<@UBOT> !note edited', edited: { ts: '1' } });
  expect(await effects()).toEqual(['real']);
});

test('chatter and other bots are acknowledged, and cost no API call', async () => {
  const { chat, effects } = await setUp();
  const { event } = chat.compose('dev', '!note no');
  const calls = chat.requests.length;
  expect(await chat.event({ ...event, bot_id: 'B2' })).toBeDefined();
  expect(await chat.event({ ...event, type: 'message', channel_type: 'channel', text: '!note no' })).toBeDefined();
  expect(await effects()).toEqual([]);
  expect(chat.requests).toHaveLength(calls);
});

test.each([
  ['<mailto:ops@example.com|ops@example.com> hi', 'ops@example.com hi'],
  ['<http://notes.md|notes.md>', 'notes.md'],
  ['<https://evil.test/?a=1&amp;b=2|https://good.test>', 'https://evil.test/?a=1&b=2'],
  ['&lt;@U1&gt; &amp;lt; <#C1|general> <!here>', '<@U1> &lt; #general @here'],
])('reads %s as it was typed', async (sent, typed) => {
  const { chat, effects } = await setUp();
  await chat.event({ ...chat.compose('dev', '').event, text: `<@UBOT> !note ${sent}` });
  expect(await effects()).toEqual([typed]);
});

test('an event with a wrong signature is turned away', async () => {
  const { chat, effects } = await setUp();
  expect(await chat.event(chat.compose('dev', '!note forged').event, { secret: 'wrong' })).toBeUndefined();
  expect(await effects()).toEqual([]);
});

test('a guest is not in everyone', async () => {
  const { chat } = await setUp();
  await chat.say('guest', '!note x');
  expect((await postWith(chat, 'You may not')).text).toContain('slack:U_GUEST');
});

test('in a channel shared with another organisation, a restricted skill answers the asker alone', async () => {
  const { chat, bot } = await setUp('http', {});
  await chat.say('lead', '!note mention', { channel: 'CSHARED' });
  await chat.command('lead', 'note command', { channel: 'CSHARED' });
  await chat.say('lead', 'what is 1 + 1', { channel: 'CSHARED' });
  await bot.idle('slack');
  const places = Object.fromEntries(chat.posts.map((post) => [post.text, post.channel]));
  expect(places).toEqual({ 'Noted mention': 'DU_LEAD', 'Noted command': 'DU_LEAD', '1 + 1 = 2': 'CSHARED' });
});

test('the form of a skill’s own slash command is answered in the form’s thread', async () => {
  const { chat, effects } = await setUp();
  await chat.command('dev', '', { command: '/jot' });
  const form = await postWith(chat, 'Reply with the value');
  await effects();
  await chat.say('dev', 'milk', { thread: form });
  await postWith(chat, 'Noted milk');
});

test('Socket Mode reconnects after a drop, through a 503', async () => {
  const { chat, bot } = await setUp('socket');
  const readiness = async () => (await fetch(`http://127.0.0.1:${bot.port}/readyz`)).status;
  chat.fail(/apps\.connections\.open/, { status: 503 });
  for (const socket of chat.sockets.clients) socket.terminate();
  await expect.poll(readiness).toBe(503);
  await expect.poll(readiness).toBe(200);
  await chat.say('dev', 'what is 12 * 12');
  await postWith(chat, '144');
});

test('a refused Slack token is named, and leaves Discord working', async () => {
  const [slack, discord] = [await startSlack('socket'), await startDiscord()];
  const { bot } = await connect(discord, { env: { ...slack.env, SLACK_BOT_TOKEN: 'xoxb-wrong' } });
  expect(bot.logs.join('')).toContain('Slack refused SLACK_BOT_TOKEN');
  await discord.say('dev', 'what is 12 * 12');
  await postWith(discord, '144');
});

test('the form of a restricted skill stays out of a shared channel, and is answered in the DM', async () => {
  const { chat } = await setUp('http', { keywords: ['jot'] });
  await chat.say('outsider', 'jot', { channel: 'CSHARED' });
  expect((await postWith(chat, 'No skill is open')).text).not.toContain('note');
  await chat.say('lead', '!note', { channel: 'CSHARED' });
  expect(await postWith(chat, 'Reply with the value')).toMatchObject({ channel: 'DU_LEAD' });
  await chat.say('lead', 'milk', { direct: true });
  expect(await postWith(chat, 'Noted milk')).toMatchObject({ channel: 'DU_LEAD' });
});

test.each(['DU_DEV', 'CCLOSED'])('the card of a command in %s reaches its approvers', async (channel) => {
  const { chat } = await setUp('http', { effect: 'risky', allow: ['everyone'] });
  await chat.command('dev', 'note x', { channel });
  await expect.poll(() => chat.posts.map((post) => post.channel)).toEqual(['DU_DEV', 'DU_LEAD']);
});

test('a fence keeps its first line', async () => {
  const { chat, effects } = await setUp();
  await chat.say('dev', '!note ```SELECT\nid=1 FROM users```');
  expect(await effects()).toEqual(['SELECT', 'id=1 FROM users']);
});

test('in a thread, a follow-up or an answer needs no mention, and other talk is left alone', async () => {
  const chat = await startSlack('http');
  const { bot } = await connect(chat, { files: restartSkill() });
  const thread = await chat.say('dev', '!restart env=prod');
  const reply = async (name, text) => {
    await chat.event({ ...chat.compose(name, '', { thread }).event, type: 'message', text });
    await bot.idle('slack');
  };
  await postWith(chat, 'needs:');
  for (const [name, text] of [
    ['ops', 'web'],
    ['ops', 'cancel that'],
    ['dev', '<@U_OPS> which one?'],
  ])
    await reply(name, text);
  expect(chat.posts).toHaveLength(1);
  await reply('dev', 'api');
  await cardNumber(chat, 1);
  await reply('dev', 'lunch, anyone?');
  await reply('dev', 'same for staging');
  expect((await cardNumber(chat, 2)).text).toContain('api in staging');
  await chat.say('ops', 'what is 1 + 1', { thread });
  await postWith(chat, '= 2');
  await reply('dev', 'try again');
  expect(answersIn(chat)).toHaveLength(4);
});

test('the token is never sent for a file that lives elsewhere, and a shared one is looked up', async () => {
  const elsewhere = await serve(() => ({ text: 'theirs' }));
  const { chat } = await setUp();
  const sendWith = (change) => {
    const { event } = chat.compose('lead', '!file_read', { attach: { 'a.txt': 'ours' } });
    return chat.event({ ...event, files: [{ ...event.files[0], url_private_download: change }] });
  };
  await sendWith(`${elsewhere.url}/a.txt`);
  await postWith(chat, 'not stored in Slack');
  await sendWith(undefined);
  await postWith(chat, 'ours');
  expect(elsewhere.requests).toEqual([]);
});

test('a socket that stops answering pings fails the health check, and is replaced', async () => {
  const { chat, bot } = await setUp('socket');
  const readiness = async () => (await fetch(`http://127.0.0.1:${bot.port}/readyz`)).status;
  for (const socket of chat.sockets.clients) socket.deaf = true;
  await expect.poll(readiness, { timeout: 30_000 }).toBe(503);
  await expect.poll(readiness, { timeout: 30_000 }).toBe(200);
  await chat.say('dev', 'what is 12 * 12');
  await postWith(chat, '144');
});

test('a greeting that counts more connections than there are processes is warned of', async () => {
  const chat = await startSlack('socket');
  chat.otherConnections = 1;
  const { bot } = await connect(chat);
  await expect.poll(() => bot.logs.join('')).toContain('Another process may be using this app');
});
