import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { expect, test } from 'vitest';
import { startBot } from '../../support/bot.ts';
import { makeProject } from '../../support/project.ts';

test('an embedded store of format 1 opens with its notes, schedules and audit record', async () => {
  const project = makeProject();
  const db = new Database(join(project.home, '.skillbot/skillbot.db'));
  db.exec(readFileSync(new URL('format-1.sql', import.meta.url), 'utf8'));
  db.close();
  const bot = await startBot(project);
  expect((await bot.audit()).filter(({ event }) => event === 'ended')).toHaveLength(2);
  expect((await bot.ask('!memory_get')).text).toContain('maple');
  expect((await bot.ask('!task_list')).text).toContain('file my hours');
});
