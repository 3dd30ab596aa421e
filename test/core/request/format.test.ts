import { expect, test } from 'vitest';
import { keyOf, read } from '../../../core/request/storage.ts';
import { startBot } from '../../support/bot.ts';
import { makeProject } from '../../support/project.ts';
import stored from './format-1.json' with { type: 'json' };

// The file is a record as the bot wrote it, after a choice, a form, an approval and a time-out. It must never change.
test('a request stored in format 1 opens whole, and can be brought to its end', async () => {
  const bot = await startBot(makeProject());
  const [key] = stored.questions[0].id.split('.');
  await bot.runtime.store.commit([{ key, version: 0, value: JSON.stringify(stored) }]);
  expect((await read(bot.runtime, keyOf('r1'))).request).toEqual(stored);
  const waiting = await bot.status('r1');
  expect(waiting).toMatchObject({ status: 'unknown', skill: 'note', args: { text: '5' } });
  expect((await bot.answer(waiting, 'happened')).status).toBe('done');
});
