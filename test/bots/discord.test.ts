import { expect, test } from 'vitest';
import { startDiscord } from '../stand-ins/discord.ts';
import { hasSpec, specViolations } from '../stand-ins/discord-limits.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { runJson } from '../support/bot.ts';
import { answersIn, connect, postWith } from '../support/chat.ts';
import { makeProject, noteSkill, yamlSkill } from '../support/project.ts';

test('answers its managed role and replies to it, but no other role, bot or chatter', async () => {
  const chat = await startDiscord();
  const { bot } = await connect(chat);
  const send = (content, fields) => chat.event({ ...chat.compose('dev', '').event, content, ...fields });
  send('<@&9912> what is 1 + 1');
  send('@everyone what is 1 + 1');
  send('<@900> what is 1 + 1', { author: { id: '901', username: 'other', bot: true } });
  send('<@&555> what is 2 + 2');
  const ours = await postWith(chat, '= 4');
  chat.reply('dev', ours, 'what is 5 + 5', { ping: false });
  chat.reply('dev', ours, 'what is 3 + 3', { ping: true });
  await postWith(chat, '= 6');
  await bot.idle('discord');
  expect(chat.posts).toHaveLength(2);
  expect(chat.commands.map((command) => command.name)).toEqual(['skillbot', 'Ask Skillbot']);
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

test('commands have typed options, choices and suggestions, and are written only when they change', async () => {
  const chat = await startDiscord();
  const properties = {
    dryRun: { type: 'boolean' },
    host: { enum: Array.from({ length: 40 }, (_, index) => `web-${index}`) },
    env: { enum: ['staging', 'prod'] },
    count: { type: 'integer' },
    log: { type: 'string', format: 'file' },
  };
  const skill = (description) =>
    yamlSkill('scale', {
      description,
      slash: 'scale',
      effect: 'read',
      input: { type: 'object', required: ['env'], properties },
      command: ['cat', '${input.log}'],
      reply: '${input.env} ${input.dryRun} ${input.count} ${output.stdout}',
    });
  const { bot, launch, project } = await connect(chat, { files: skill('Scale') });
  expect(chat.commands[1].options).toMatchObject([
    { name: 'env', type: 3, required: true, choices: [{ value: 'staging' }, { value: 'prod' }] },
    { name: 'dry_run', type: 5 },
    { name: 'host', autocomplete: true },
    { name: 'count', type: 4 },
    { name: 'log', type: 11 },
  ]);
  await chat.slash('lead', 'scale', { env: 'prod', dry_run: true, count: 3, log: ['a.log', 'hello'] });
  await postWith(chat, 'prod true 3 hello');
  const suggested = async (...what) => (await chat.slash(...what)).data.choices.map(({ value }) => value);
  expect(await suggested('lead', 'scale', { host: '-39' }, 'host')).toEqual(['web-39']);
  expect(await suggested('dev', 'scale', { host: '-39' }, 'host')).toEqual([]);
  expect(await suggested('lead', 'skillbot', { text: 'sca' }, 'text')).toEqual(['sca', 'scale']);

  const writes = () => chat.requests.filter(({ method }) => method === 'PUT').length;
  await bot.stop();
  await (await launch()).stop();
  expect(writes()).toBe(1);
  for (const entry of Object.entries(skill('Scale up'))) project.write(...entry);
  await launch();
  expect(writes()).toBe(2);
});

test('skills beyond Discord’s hundred commands are reached through /skillbot', async () => {
  const chat = await startDiscord();
  const skills = Array.from({ length: 105 }, (_, n) =>
    yamlSkill(`s${n}`, { slash: `s${n}`, effect: 'pure', command: ['echo', `ran ${n}`] }),
  );
  const { bot } = await connect(chat, { files: Object.assign({}, ...skills) });
  expect(chat.commands.filter(({ type }) => !type)).toHaveLength(100);
  expect(bot.logs.join('')).toContain('s99');
  await chat.command('dev', 's99');
  await postWith(chat, 'ran 99');
});

test('a fence loses only its tag, a link its brackets, and an edit can add the mention but reruns nothing', async () => {
  const chat = await startDiscord();
  const { bot, project } = await connect(chat, { files: noteSkill({ effect: 'write' }) });
  await chat.say('lead', '!note ```sql\nSELECT <@1>\nFROM users\n```');
  const { event } = chat.compose('lead', '!note <https://example.com/a_b> for <@102>');
  chat.event({ ...event, content: 'forgot the mention' });
  const edited_timestamp = new Date().toISOString();
  chat.event({ ...event, edited_timestamp }, 'MESSAGE_UPDATE');
  await postWith(chat, 'Noted https');
  chat.event({ ...event, edited_timestamp, content: '<@900> !note again' }, 'MESSAGE_UPDATE');
  await chat.say('lead', 'what is 1 + 1');
  await postWith(chat, '= 2');
  await bot.idle('discord');
  expect(project.lines('effects.txt')).toEqual(['SELECT <@1>', 'FROM users', 'https://example.com/a_b for @102']);
});

test('a DM whose approvers are a role that cannot be listed is refused, with the way out', async () => {
  const chat = await startDiscord();
  await connect(chat, { files: noteSkill({ allow: ['everyone'], approval: { by: [chat.group('ops')] } }) });
  await chat.say('dev', '!note x', { direct: true });
  await postWith(chat, 'approvals.channels');
});

test('a session that cannot be resumed is followed by a catch-up', async () => {
  const chat = await startDiscord();
  const { bot } = await connect(chat);
  await expect.poll(async () => (await bot.core.store.get('presence:discord'))?.value).toContain('heard');
  chat.miss('dev', 'what is 5 * 5', { at: Date.now() + 10 });
  for (const socket of chat.sockets.clients) socket.terminate();
  await postWith(chat, '= 25');
});

test('refused intents name the switch, cause no loop, and leave Slack working', async () => {
  const [slack, discord] = [await startSlack('socket'), await startDiscord()];
  discord.closesWith = 4014;
  const { bot } = await connect(slack, { env: discord.env });
  expect(bot.logs.join('')).toContain('Privileged Gateway Intents');
  await slack.say('dev', 'what is 12 * 12');
  await postWith(slack, '144');
  expect(discord.logins).toBe(1);
});

test.each([
  [250, 0, false],
  [0, 250, false],
  [1100, 0, true],
])('catches up on a message with %i others before it and %i after', async (earlier, later, isGapReported) => {
  const chat = await startDiscord();
  const { bot, launch } = await connect(chat);
  await expect.poll(async () => (await bot.core.store.get('presence:discord'))?.value).toContain('heard');
  await bot.stop();
  const chatter = (count) => {
    for (let n = 0; n < count; n++) chat.miss('dev', '').event.content = 'chatter';
  };
  chatter(earlier);
  chat.miss('dev', 'what is 5 * 5');
  chatter(later);
  const second = await launch();
  await postWith(chat, '= 25');
  if (isGapReported) await postWith(chat, 'could not catch up');
  await second.idle('discord');
  expect(chat.posts).toHaveLength(isGapReported ? 2 : 1);
});

test('with Message Content, a follow-up or a reply with its ping off needs no mention, and chatter is still ignored', async () => {
  const chat = Object.assign(await startDiscord(), { hasMessageContent: true });
  const files = noteSkill({ effect: 'write', allow: ['everyone'] });
  const { bot, project } = await connect(chat, { files, env: { DISCORD_MESSAGE_CONTENT: 'true' } });
  await chat.say('dev', '!note', { thread: true });
  await postWith(chat, 'Reply with the value');
  await chat.write('ops', 'what is 1 + 1').send();
  await chat.write('dev', '<@103> look at this').send();
  await chat.write('dev', 'milk').send();
  chat.reply('dev', await postWith(chat, 'Noted milk'), 'what is 3 + 3', { ping: false });
  await postWith(chat, '= 6');
  await bot.idle('discord');
  expect([project.lines('effects.txt'), answersIn(chat).length]).toEqual([['milk'], 3]);
});

test('asking for Message Content while the portal has it off names the switch', async () => {
  const chat = await startDiscord();
  const { checks } = await runJson(makeProject(), ['doctor'], { ...chat.env, DISCORD_MESSAGE_CONTENT: 'true' });
  expect(checks.find(({ name }) => name === 'discord').fix).toContain('switch on Message Content Intent');
});
