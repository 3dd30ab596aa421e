import { expect, test } from 'vitest';
import { startBot } from '../../support/bot.ts';
import { makeProject } from '../../support/project.ts';
import stored from './format-1.json' with { type: 'json' };

// The file is a record as the bot wrote it, after a choice, a form, an approval and a time-out. It must never change.
test('a request stored in format 1 opens whole, and can be brought to its end', async () => {
  const bot = await startBot(makeProject());
  const [key] = stored.questions[0].id.split('.');
  await bot.core.store.commit([{ key, version: 0, value: JSON.stringify(stored) }]);
  const { message, steps, ...rest } = stored;
  const { text, ...origin } = message;
  expect(await bot.core.observe.record('r1')).toMatchObject({ ...rest, format: 2, origin, input: { text }, steps });
  const waiting = await bot.status('r1');
  expect(waiting).toMatchObject({ status: 'unknown', skill: 'note', args: { text: '5' } });
  expect((await bot.answer(waiting, 'happened')).status).toBe('done');
});
