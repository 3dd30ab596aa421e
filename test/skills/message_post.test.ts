import { expect, test } from 'vitest';
import { startDiscord } from '../stand-ins/discord.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { startBot } from '../support/bot.ts';
import { connect, postWith } from '../support/chat.ts';
import { makeProject } from '../support/project.ts';

const channels = { general: 'slack:C0GENERAL', alerts: 'discord:504', closed: 'slack:CCLOSED' };
const skills = { message_post: { settings: { channels } } };

async function setUp() {
  const [slack, discord] = [await startSlack('http'), await startDiscord()];
  const roles = { admin: [slack.id('lead'), discord.id('lead')] };
  const { bot } = await connect(slack, { env: discord.env, registry: { roles, skills } });
  return { slack, discord, bot };
}

test('takes a channel by name or by id, and says who asked', async () => {
  const { slack, bot } = await setUp();
  const texts = [
    'post in #general: lunch is here',
    'post to general: lunch is here',
    'post to #C0GENERAL lunch is here',
    'tell #General that lunch is here',
    'post "lunch is here" in #general',
    '!message_post general lunch is here',
  ];
  for (const text of texts) expect((await bot.ask(text)).text, text).toBe('Posted in #general.');
  expect((await bot.ask('post in #general tomorrow at 9 that the office is closed')).text).not.toContain('Posted in');
  expect(slack.posts).toMatchObject(
    texts.map(() => ({ channel: 'C0GENERAL', text: 'From terminal:local:\nlunch is here' })),
  );
});

test('posts from either platform to either, with a channel mention, and pings nobody', async () => {
  const { slack, discord } = await setUp();
  const mention = slack.compose('lead', '');
  await slack.event({ ...mention.event, text: '<@UBOT> post in <#C0GENERAL>: &lt;!channel&gt; <@U_DEV> one' });
  const inSlack = await postWith(slack, 'From <@U_LEAD>');
  expect(inSlack.channel).toBe('C0GENERAL');
  expect(inSlack.pings).toEqual([]);

  // The stand-in refuses any post that lets Discord parse mentions.
  await discord.say('lead', 'post in <#504>: @everyone two');
  expect(await postWith(discord, 'two')).toMatchObject({
    channel: '504',
    text: expect.stringContaining('From <@101>:'),
  });
  await slack.say('lead', 'post in #alerts: three');
  expect((await postWith(discord, 'three')).text).toContain('From lead:');
  await discord.say('lead', 'post in #general: four');
  expect((await postWith(slack, 'four')).text).toContain('From lead:');
});

test('posts nothing that it should not', async () => {
  const { slack, discord, bot } = await setUp();
  for (const [text, expected] of [
    ['post in #random: hi', 'I cannot post in #random, only in #general, #alerts, #closed.'],
    ['!message_post slack:C2 hi', 'I cannot post in'],
    ['!message_post constructor hi', 'I cannot post in'],
    ['!message_post general " "', 'say what to post'],
    [`post in #alerts: ${'word '.repeat(500)}`, 'too long for one message'],
    ['post in #closed: hi', 'Is the bot in that channel?'],
  ])
    expect((await bot.ask(text)).text).toContain(expected);
  for (const text of ['post this in #general', 'post in #general about the outage'])
    expect((await bot.ask(text)).status).not.toBe('done');
  expect((await bot.ask('post in #general: hi', { user: 'dev' })).status).toBe('refused');
  expect([...slack.posts, ...discord.posts]).toEqual([]);
});

test('needs listed channels, and their platform', async () => {
  expect((await startBot(makeProject())).core.catalog.withheld.get('message_post')).toContain('settings.channels');
  const bot = await startBot(makeProject({ skills }));
  expect((await bot.ask('post in #alerts: hi')).text).toContain('not connected to discord');
});
