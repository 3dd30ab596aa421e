import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startBot } from '../support/bot.ts';
import { makeProject } from '../support/project.ts';

test('moves a file into a folder, and neither renames it nor moves what a link leads to', async () => {
  const project = makeProject({ skills: { file_move: { settings: { roots: ['./root'] } } } }, { 'root/a.log': 'a' });
  const root = join(project.home, 'root');
  symlinkSync('a.log', join(root, 'latest.log'));
  const bot = await startBot(project);
  expect((await bot.ask('!file_move a.log a-old.log')).text).toContain('not rename it');
  expect((await bot.ask('!file_move latest.log old')).text).toContain('is a link to a.log');
  expect(readdirSync(root)).toEqual(['a.log', 'latest.log']);
  expect((await bot.ask('!file_move a.log old')).data).toEqual({ path: 'old/a.log' });
  expect(project.lines('root/a.log')).toEqual([]);
});
