import { createSkillbot, defineSkill, z } from 'skillbot';
import { expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../support/project.ts';

async function mount({ home = tempFolder(), run, ...options } = {}) {
  const effects = [];
  const body = defineSkill({
    input: z.object({ service: z.enum(['api', 'web']) }),
    run: run ?? (({ service }) => void effects.push(service)),
  });
  const bot = await createSkillbot({
    home,
    builtIns: false,
    registry: { roles: { admin: ['app:lead'] } },
    skills: [{ name: 'restart', description: 'Restart a service', effect: 'risky', allow: ['everyone'], body }],
    ...options,
  });
  onTestFinished(() => bot.close());
  const call = (args = { service: 'api' }) => bot.call({ id: 'r1', user: 'app:dev', skill: 'restart', args });
  const approve = ({ question }, user = 'app:lead') => bot.answer(question.id, { user, value: 'approve' });
  return { bot, home, effects, call, approve };
}

test('a program with no registry file gets an approval and one effect', async () => {
  const { effects, call, approve } = await mount();
  const card = await call();
  for (const user of ['app:dev', 'app:local']) expect((await approve(card, user)).kind).not.toBe('accepted');
  await approve(card);
  expect([(await call()).status, (await call()).status, effects]).toEqual(['done', 'done', ['api']]);
});

test('arguments that do not fit are refused, and text in them stays text', async () => {
  const { call } = await mount();
  expect(await call({ service: 'api service=web' })).toMatchObject({ status: 'refused', question: null });
});

test('an approval does not carry over to other code', async () => {
  const before = await mount();
  await before.approve(await before.call());
  const after = await mount({ home: before.home, run: () => 'Other code' });
  expect((await after.call()).status).toBe('needs_approval');
});

test('close waits for a running effect, and later calls are refused', async () => {
  let finish;
  const { bot, home, call, approve } = await mount({ run: () => new Promise((resolve) => (finish = resolve)) });
  await approve(await call());
  const running = bot.settle('r1');
  await expect.poll(() => finish).toBeDefined();
  const closing = bot.close();
  setTimeout(finish, 50, 'Restarted');
  await closing;
  expect((await running).status).toBe('done');
  await expect(call()).rejects.toThrow('closed');
  await expect(bot.attach('a.txt', Buffer.from('a'))).rejects.toThrow('closed');
  expect((await (await mount({ home })).call()).text).toBe('Restarted');
});

test('an id serves one person and one input', async () => {
  const { bot, call } = await mount();
  await call();
  await expect(call({ service: 'web' })).rejects.toThrow('used for another request');
  const other = { id: 'r1', user: 'app:ops', skill: 'restart', args: { service: 'api' } };
  await expect(bot.call(other)).rejects.toThrow('used for another request');
});

test('"cancel that" stays in its thread', async () => {
  const { bot, call } = await mount();
  await call();
  await bot.ask({ user: 'app:dev', text: 'cancel that', thread: 'another' });
  expect((await call()).status).toBe('needs_approval');
  await bot.ask({ user: 'app:dev', text: 'cancel that', thread: 'r1' });
  expect((await call()).status).toBe('cancelled');
});

test('an attachment fills the file argument of a call', async () => {
  const { bot } = await mount({ builtIns: true });
  const attachments = [await bot.attach('a.txt', Buffer.from('attached words'))];
  expect((await bot.call({ user: 'app:lead', skill: 'file_read', attachments })).text).toBe('attached words');
});

test('a mistake in the program is named', async () => {
  const { bot } = await mount();
  const skill = { name: 'a', description: 'A skill' };
  const mistakes = {
    'Write app:NAME': () => bot.ask({ user: 'dev', text: 'hi' }),
    request_id: () => bot.ask({ user: 'app:dev', text: 'hi', request_id: 'x' }),
    'ask.id': () => bot.ask({ user: 'app:dev', text: 'hi', id: '' }),
    'cancel.by': () => bot.cancel('r1'),
    'answer.value': () => bot.answer('r1.1', { user: 'app:dev', value: 12 }),
    'only app': async () => bot.work('ap'),
    datafolder: () => mount({ datafolder: 'x' }),
    'options.store': () => mount({ store: './data.db' }),
    'Add body': () => mount({ skills: [skill] }),
    'same name': () => mount({ skills: [skill, skill] }),
  };
  for (const [words, make] of Object.entries(mistakes)) await expect(make()).rejects.toThrow(words);
});
