import { expect, test } from 'vitest';
import { startDiscord } from '../stand-ins/discord.ts';
import { hasSpec, specViolations } from '../stand-ins/discord-limits.ts';
import { connect, postWith } from '../support/chat.ts';
import { noteSkill } from '../support/project.ts';

test('answers its managed role and replies to it, but no other role, bot or chatter', async () => {
  const chat = await startDiscord();
  const { bot } = await connect(chat);
  const send = (content, fields) => chat.event({ ...chat.compose('dev', '').event, content, ...fields });
  send('<@&9912> what is 1 + 1');
  send('@everyone what is 1 + 1');
  send('<@900> what is 1 + 1', { author: { id: '901', username: 'other', bot: true } });
  send('<@&555> what is 2 + 2');
  const ours = await postWith(chat, '= 4');
  send('what is 3 + 3', {
    type: 19,
    referenced_message: { id: ours.id, channel_id: ours.channel, author: { id: '900', username: 'bot' } },
  });
  await postWith(chat, '= 6');
  await bot.idle('discord');
  expect(chat.posts).toHaveLength(2);
  expect(chat.commands.map((command) => command.name)).toEqual(['skillbot']);
});

test('a role that is lost while the card waits is noticed', async () => {
  const chat = await startDiscord();
  const registry = { roles: { oncall: [chat.group('dev')] } };
  const { bot, launch, project } = await connect(chat, { registry, files: noteSkill({ allow: ['oncall'] }) });
  await chat.say('dev', '!note x');
  const card = await postWith(chat, 'Approve');
  await bot.stop();
  chat.group();
  await launch();
  await chat.click('lead', card, 'Approve');
  await postWith(chat, 'You may not');
  expect(project.lines('effects.txt')).toEqual([]);
});

test('once the nonce is too old to help, an unclear post is looked up in the history', async () => {
  const chat = await startDiscord();
  const { bot } = await connect(chat);
  chat.fail(chat.postRoute, 'drop');
  for (let count = 0; count < 3; count++) chat.fail(chat.postRoute, { status: 500 });
  chat.honoursNonces = false;
  chat.server.on('request', ({ method }) => {
    if (method === 'POST') bot.clock.ahead = 10 * 60_000;
  });
  await chat.say('dev', 'what is 12 * 12');
  await postWith(chat, '144');
  await bot.idle('discord');
  expect(chat.posts).toHaveLength(1);
  expect(chat.requests.at(-1)).toMatchObject({ method: 'GET', path: expect.stringMatching(/messages$/) });
});

test('a person whose DMs are closed is told so, without the private answer', async () => {
  const chat = await startDiscord();
  await connect(chat, { files: noteSkill({ effect: 'write', private: true }) });
  chat.closedChannel = chat.directChannel('lead');
  await chat.say('lead', '!note hush');
  await postWith(chat, 'cannot send you a direct message');
  expect(chat.posts).toHaveLength(1);
});

test.skipIf(!hasSpec)('the check against Discord’s OpenAPI file can fail', () => {
  expect(specViolations('POST', '/channels/1/messages', { content: 'x', nonce: 'n'.repeat(25) })).toEqual([]);
  expect(specViolations('POST', '/channels/1/messages', { content: 'x', nonce: 'n'.repeat(26) })).toHaveLength(1);
});

test('waits for an API that is down at start, but not for a wrong token', async () => {
  const chat = await startDiscord();
  await expect(connect(chat, { env: { DISCORD_TOKEN: 'wrong' } })).rejects.toThrow('No platform');
  for (let count = 0; count < 4; count++) chat.fail(/gateway/, { status: 503 });
  await connect(chat);
  await chat.say('dev', 'what is 12 * 12');
  await postWith(chat, '144');
});
