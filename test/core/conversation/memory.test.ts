import { expect, test } from 'vitest';
import { startDiscord } from '../../stand-ins/discord.ts';
import { serve } from '../../stand-ins/loopback.ts';
import { move, startModelFor } from '../../stand-ins/model.ts';
import { startSlack } from '../../stand-ins/slack.ts';
import { startBot } from '../../support/bot.ts';
import { connect, postWith } from '../../support/chat.ts';
import { makeProject } from '../../support/project.ts';

test('anyone can keep, list and erase notes, which nobody else sees', async () => {
  const bot = await startBot(makeProject());
  const say = async (text, user = 'dev') => (await bot.ask(text, { user })).text;
  for (const fact of ['my team is payments', 'my team sits upstairs', 'the code word is maple'])
    await say(`remember that ${fact}`);
  expect(await say('what do you remember about the code word?')).toMatch(/maple\n[^\n]*$/);
  expect(await say('what do you remember?', 'ops')).toContain('nothing');
  // Both are inside "payments".
  for (const part of ['me', 'pay']) expect(await say(`!memory_forget ${part}`)).not.toContain('Forgotten');
  expect(await say('forget my team')).toContain('Several');
  expect(await say('forget that my team is payments')).toBe('Forgotten: my team is payments');
  expect(await say(`!memory_put ${'x'.repeat(501)}`)).toContain('500 characters');
  expect(await say('forget everything about me')).toContain('all 2');
  expect(await say('what do you remember?')).toContain('nothing');
});

test('a note from a DM is in neither the prompt nor the reply of a channel', async () => {
  const [chat, model] = [await startSlack('http'), await startModelFor({ prose: 'No idea.' })];
  const { bot } = await connect(chat, { env: model.env });
  async function say(...what) {
    [model.calls.length, chat.posts.length] = [0, 0];
    await chat.say('dev', ...what);
    await bot.idle('slack');
    return JSON.stringify([model.calls, chat.posts]);
  }
  await say('remember that the interview is on Midsummer', { direct: true });
  for (const text of ['what do you remember?', 'interview?', '!memory_forget interview'])
    expect(await say(text)).not.toContain('Midsummer');
  for (const text of ['what do you remember?', 'interview?'])
    expect(await say(text, { direct: true })).toContain('Midsummer');
});

test('preferences and names are noticed, and the relevant ones help to fill in arguments', async () => {
  const target = await serve(() => ({ text: 'ok' }));
  const model = await startModelFor({
    steps: move('show', 'http_request'),
    arguments: ({ prompt }) => ({ url: /url: (http:\S+) \(used 7 days/.exec(prompt)?.[1] }),
  });
  const skills = { http_request: { keywords: ['endpoint'], settings: { hosts: [target.host] } } };
  const bot = await startBot(makeProject({ skills }), model.env);
  await bot.ask(`fetch ${target.url}/health`);
  await bot.ask('!calculator 1. I prefer tea. My endpoint timeout is short.');
  await expect
    .poll(async () => (await bot.ask('!memory_get')).data.facts.map(({ kind }) => kind).sort())
    .toEqual(['name', 'preference', 'preference']);
  bot.clock.ahead = 7 * 86_400_000 + 1000;
  expect((await bot.ask('try that endpoint from last week')).args.url).toBe(`${target.url}/health`);
  const { prompt } = model.calls.findLast(({ name }) => name === 'arguments');
  expect(prompt).toContain('timeout is short');
  expect(prompt).not.toContain('prefer tea');
});

test('old turns fold into a summary, so that the prompt does not grow with the thread', async () => {
  const model = await startModelFor({
    prose: ({ prompt }) => (prompt.startsWith('Summarise') ? 'THE-SUMMARY' : 'Quite.'),
  });
  const bot = await startBot(makeProject(), model.env);
  const prompts = [];
  for (let turn = 10; turn < 60; turn++) {
    await bot.ask(`zebra ${turn}?`, { thread: 't' });
    prompts.push(model.calls.findLast(({ stream }) => stream).prompt);
  }
  expect(prompts.at(-1)).toContain('THE-SUMMARY');
  expect(prompts.at(-1).length).toBe(prompts[40].length);
});

test('with content: shape, no summary outlives the words', async () => {
  const model = await startModelFor({ prose: 'Quite.' });
  const bot = await startBot(makeProject({ trace: { content: 'shape' } }), model.env);
  for (let turn = 10; turn < 22; turn++)
    expect((await bot.ask(`zebra ${turn}?`, { thread: 't' })).text).toContain('Quite.');
  await bot.stop();
  expect(model.calls.filter(({ prompt }) => prompt.startsWith('Summarise'))).toEqual([]);
});

test('notes and reminders from a Discord thread, which may be private, stay out of its channel', async () => {
  const chat = await startDiscord();
  const { bot } = await connect(chat);
  await chat.say('dev', 'remember that the code word is maple', { thread: true });
  await chat.say('dev', 'remind me in 2h to buy maple syrup', { thread: true });
  await postWith(chat, 'I will remind you');
  for (const text of ['!memory_get', '!task_list']) await chat.say('dev', text);
  await expect.poll(() => chat.posts.length).toBe(4);
  await bot.idle('discord');
  expect(
    chat.posts
      .slice(2)
      .map((post) => post.text)
      .join(),
  ).not.toContain('maple');
});
