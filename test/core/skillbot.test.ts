import { join } from 'node:path';
import { createSkillbot, defineSkill, z } from 'skillbot';
import { expect, onTestFinished, test } from 'vitest';
import { openSqlite } from '../../core/storage/sqlite.ts';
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

test('an id serves one set of files', async () => {
  const { bot } = await mount();
  const send = async (name) =>
    bot.ask({
      id: 'r1',
      user: 'app:dev',
      text: '!restart api',
      attachments: [await bot.attach(name, Buffer.from(name))],
    });
  expect(await send('jan.csv')).toEqual(await send('jan.csv'));
  await expect(send('feb.csv')).rejects.toThrow('used for another request');
});

test('a copy of the context still has its parts', async () => {
  const run = (_, { user, ...rest }) => [rest.text, typeof rest.files.resolve, typeof rest.exec];
  const { call, approve } = await mount({ run });
  await approve(await call());
  expect((await call()).data).toEqual(['/restart service="api"', 'function', 'function']);
});

test('progress is stored masked, so that no cut can leave a part of a secret', async () => {
  let finish;
  const { bot, call, approve } = await mount({
    variables: { TOKEN: 'plain-test-value-81' },
    registry: { roles: { admin: ['app:lead'] }, skills: { restart: { access: { secrets: ['TOKEN'] } } } },
    run(_, { progress, secrets }) {
      progress(`with ${secrets.TOKEN}`);
      return new Promise((resolve) => {
        finish = resolve;
      });
    },
  });
  await approve(await call());
  const running = bot.settle('r1');
  await expect.poll(async () => (await bot.observe.record('r1')).activity).toEqual({ progress: 'with [secret]' });
  finish();
  await running;
});

test('an answer of the model that was cut makes the result partial', async () => {
  const model = { id: 'brief', complete: async () => ({ text: 'Then you must…', promptTokens: 1, isCut: true }) };
  const { call, approve } = await mount({
    model,
    run: (_, { model }) => model.text({ instructions: 'Go', input: 'On' }),
  });
  await approve(await call());
  expect((await call()).status).toBe('partial');
});

test('the queue’s limit holds for messages that arrive together', async () => {
  const { bot } = await mount({ registry: { limits: { queue: 10 } } });
  const ids = Array.from({ length: 60 }, (_, n) => `m${n}`);
  const origin = (id) => ({ id, surface: 'app', user: `app:${id}`, channel: id, thread: id, sentAt: Date.now() });
  await Promise.all(ids.map((id) => bot.receive({ ...origin(id), text: '!restart api' })));
  const stored = await Promise.all(ids.map((id) => bot.observe.record(id)));
  expect(stored.filter(({ overload }) => !overload)).toHaveLength(10);
});

test('a process that stalls while it stores "started", and is replaced, does not act afterwards', async () => {
  const home = tempFolder();
  const store = openSqlite(join(home, 'store.db'));
  const clock = { ahead: 0 };
  const now = () => Date.now() + clock.ahead;
  const other = await mount({ home, now, store: openSqlite(join(home, 'store.db')) });
  async function commit(writes) {
    const isApplied = await store.commit(writes);
    if (clock.ahead === 0 && writes.some(({ value }) => value?.includes('"event":"started"'))) {
      clock.ahead = 10_000;
      expect((await other.call()).status).toBe('unknown');
    }
    return isApplied;
  }
  const stalling = await mount({ home, now, store: { ...store, commit } });
  await stalling.approve(await stalling.call());
  expect([(await stalling.call()).status, stalling.effects, other.effects]).toEqual(['unknown', [], []]);
});
