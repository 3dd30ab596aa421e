import { expect, test } from 'vitest';
import { startBot } from '../../support/bot.ts';
import { makeProject, noteSkill } from '../../support/project.ts';

const HERE = { surface: 'terminal', user: 'terminal:local', channel: 'test', thread: 'one' };

async function setUp() {
  const bot = await startBot(makeProject({}, noteSkill({ effect: 'write' })));
  const send = async (id, text, origin) => {
    await bot.core.receive({ ...HERE, id, text, sentAt: Date.now(), ...origin });
    return bot.status(id);
  };
  return { bot, send, missed: { late: 'missed', sentAt: Date.now() - 60_000 } };
}

test('a message that is caught up neither answers nor cancels what was asked after it', async () => {
  const { bot, send, missed } = await setUp();
  await send('form', '!note');
  for (const text of ['honestly this release is a mess', 'never mind']) {
    expect(await bot.core.isMeantForBot({ ...HERE, id: text, text, sentAt: Date.now() })).toBe(true);
    expect(await bot.core.isMeantForBot({ ...HERE, id: text, text, ...missed })).toBe(false);
    await send(text, text, missed);
  }
  expect((await bot.status('form')).status).toBe('needs_input');
});

test('the same words are one request in one thread, and two in two', async () => {
  const { send, missed } = await setUp();
  const under = (id, thread) => send(id, '!note done', { ...missed, thread, anchor: thread });
  const reports = [await under('1', 'alert-a'), await under('2', 'alert-b'), await under('3', 'alert-b')];
  expect(reports.map(({ status }) => status)).toEqual(['done', 'done', 'refused']);
});

test('“do it again” still shows what someone else wrote', async () => {
  const { bot, send } = await setUp();
  await bot.answer(await send('first', '!note theirs', { forwarded: '!note theirs' }), 'deny');
  expect((await send('second', 'do it again')).status).toBe('needs_approval');
});
