import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { keyOf } from '../../../core/engine/records.ts';
import { listPicks } from '../../../core/routing/picks.ts';
import { startSlack } from '../../stand-ins/slack.ts';
import { runJson, startBot } from '../../support/bot.ts';
import { connect, postWith } from '../../support/chat.ts';
import { builtInsOnly, makeProject, moduleSkill, noteSkill } from '../../support/project.ts';

const skill = (name, manifest) => moduleSkill(name, { effect: 'pure', ...manifest }, `run: () => 'ran ${name}'`);
const files = { ...skill('menu', { keywords: ['lunch'] }), ...skill('order', { description: 'Order lunch' }) };

test('"not what I meant" leads to a pick, which an admin turns into an example or a case', async () => {
  const project = makeProject({}, { ...files, 'skills.learned.yaml': '# Ours\n' });
  const bot = await startBot(project);
  for (const text of ['get me lunch: now', 'lunch for two']) {
    expect((await bot.ask(text, { thread: 't' })).text).toContain('ran menu');
    const choice = await bot.ask("That's not what I meant", { thread: 't' });
    expect(choice.question.options).not.toContain('menu');
    expect((await bot.answer(choice, 'order')).text).toContain('ran order');
  }
  const [first, second] = await listPicks(bot.core.store);
  expect(first).toMatchObject({ text: 'get me lunch: now', skill: 'order', user: 'terminal:local' });
  expect((await (await startBot(project)).ask(first.text)).text).toBe('ran menu');

  await runJson(project, ['picks', 'accept', second.id, '--as', 'cases']);
  await runJson(project, ['picks', 'accept']);
  const learned = readFileSync(`${project.home}/skills.learned.yaml`, 'utf8');
  expect(learned).toContain('# Ours');
  expect(parse(learned)).toEqual({ order: { cases: ['lunch for two'], examples: ['get me lunch: now'] } });
  expect(await listPicks(bot.core.store)).toEqual([]);
  const restarted = await startBot(project);
  expect((await restarted.ask(first.text)).text).toBe('ran order');
  expect(restarted.core.catalog.skills.get('order').cases).toEqual([{ text: 'lunch for two' }]);
});

test('it withdraws the wrong skill’s card, and each time offers skills not yet turned down', async () => {
  const project = makeProject({}, noteSkill({ patterns: ['jot (?<text>.*)'] }));
  const bot = await startBot(project);
  expect((await bot.ask('not what I meant', { thread: 't' })).status).toBe('no_skill');
  const card = await bot.ask('jot milk', { thread: 't' });
  const first = await bot.ask('not what I meant', { thread: 't' });
  const second = await bot.ask('not what I meant', { thread: 't' });
  expect((await bot.answer(card, 'approve')).status).toBe('cancelled');
  const offered = [...first.question.options, ...second.question.options];
  expect(new Set([...offered, 'note']).size).toBe(7);
  expect(project.lines('effects.txt')).toEqual([]);
});

test('a pick made in a DM is not kept', async () => {
  const chat = await startSlack('http');
  const { bot } = await connect(chat, {
    registry: { skills: builtInsOnly() },
    files: skill('wipe', { effect: 'write', keywords: ['wipe'] }),
  });
  await chat.say('lead', 'wipe', { direct: true });
  await chat.click('lead', await postWith(chat, 'Do you mean'), 'The wipe skill');
  await postWith(chat, 'ran wipe');
  expect(await listPicks(bot.core.store)).toEqual([]);
});

test.each(['ant', 'bee'])('%s wins ties once it is used more, also after a restart', async (favourite) => {
  const twin = { description: 'Count the insects', keywords: ['tally'] };
  const project = makeProject({}, { ...skill('ant', twin), ...skill('bee', twin) });
  const bot = await startBot(project);
  await bot.ask(`!${favourite}`);
  await bot.stop();
  const restarted = await startBot(project);
  for (const text of ['tally', 'count the insects please'])
    expect((await restarted.ask(text)).question.options[0]).toBe(favourite);
});

test('the operator can set the thresholds, also for one pair', async () => {
  const skills = {
    ...skill('oncall', { examples: ['who is on call tonight'] }),
    ...skill('rota', { examples: ['swap my call tonight'] }),
  };
  const status = async (routing) =>
    (await (await startBot(makeProject({ routing }, skills))).ask('so who is on call tonight')).status;
  expect(await status({})).toBe('done');
  expect(await status({ gap: 0.9 })).toBe('needs_choice');
  expect(await status({ floor: 0.9 })).toBe('needs_choice');
  expect(await status({ pairs: [{ skills: ['rota', 'oncall'], gap: 0.9 }] })).toBe('needs_choice');
  expect(await status({ pairs: [{ skills: ['rota', 'help'], gap: 0.9 }] })).toBe('done');
  await expect(status({ pairs: [{ skills: ['rota', 'oncal'], gap: 0.9 }] })).rejects.toThrow('Did you mean "oncall"');
});

test('with content: shape, no pick is kept', async () => {
  const wipe = skill('wipe', { effect: 'write', keywords: ['wipe'] });
  const bot = await startBot(makeProject({ trace: { content: 'shape' } }, wipe));
  expect((await bot.answer(await bot.ask('wipe'), 'wipe')).text).toBe('ran wipe');
  expect(await listPicks(bot.core.store)).toEqual([]);
});

test('a request is corrected only once, says what already ran, and takes its pick back', async () => {
  const bot = await startBot(makeProject({}, skill('wipe', { effect: 'write', keywords: ['wipe'] })));
  const ran = await bot.answer(await bot.ask('wipe', { thread: 't' }), 'wipe');
  expect(await listPicks(bot.core.store)).toHaveLength(1);
  expect((await bot.ask('not what I meant', { thread: 't' })).text).toContain('wipe had already started');
  expect(await listPicks(bot.core.store)).toEqual([]);
  await bot.core.click({ target: keyOf(ran.request_id), value: '!other', user: 'terminal:local' });
  expect((await bot.status(`${ran.request_id}:other`)).text).toContain('already corrected');
});

test('after an explicit call, "not what I meant" leaves an earlier card alone', async () => {
  const bot = await startBot(makeProject({}, noteSkill({ patterns: ['jot (?<text>.*)'] })));
  const card = await bot.ask('jot milk', { thread: 't' });
  await bot.ask('!calculator 1+1', { thread: 't' });
  expect((await bot.ask('not what I meant', { thread: 't' })).status).toBe('no_skill');
  expect((await bot.status(card.request_id)).status).toBe('needs_approval');
});
