import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startBot } from '../support/bot.ts';
import { makeProject, noteSkill } from '../support/project.ts';

async function setUp(roots = ['./root']) {
  const project = makeProject(
    { skills: { file_read: { settings: { roots } } } },
    {
      'root/a.txt': '\ufeffone\r\ntwo\r\n',
      'root/empty.txt': '',
      'root/long.log': Array.from({ length: 400 }, (_, index) => `line ${index + 1}`).join('\n'),
      'root/huge.txt': '€'.repeat(200_000),
      'root/image.png': Buffer.from([0x89, 0x50, 0, 0xff]),
      'root-other/keep.txt': 'outside',
      '.env': 'A=b',
      ...noteSkill(),
    },
  );
  symlinkSync(join(project.home, 'root-other'), join(project.home, 'root/link'));
  return { project, bot: await startBot(project) };
}

test('reads a file by its name in a root, beside the registry, or in full', async () => {
  const { bot, project } = await setUp();
  for (const path of ['a.txt', 'root/a.txt', join(project.home, 'root/a.txt')]) {
    expect(await bot.ask(`read ${path}`)).toMatchObject({ status: 'done', text: 'one\ntwo' });
  }
});

test('says when a file is empty, cut, missing or not text', async () => {
  const { bot } = await setUp();
  expect((await bot.ask('read empty.txt')).text).toBe('empty.txt is empty.');
  expect((await bot.ask('read long.log')).text).toMatch(/line 300\nThat is only the start/);
  expect((await bot.ask('read huge.txt')).data).toMatchObject({
    truncated: true,
    content: expect.stringMatching(/^€+$/),
  });
  expect(await bot.ask('read gone.txt')).toMatchObject({
    status: 'failed',
    text: expect.stringContaining('no file gone.txt'),
  });
  expect((await bot.ask('read image.png')).text).toContain('not UTF-8 text');
  expect((await bot.ask('read ./')).text).toContain('not a file');
});

test('refuses what is outside its roots, whether or not it exists', async () => {
  const { bot, project } = await setUp();
  for (const path of [
    '../root-other/keep.txt',
    '../root-other/gone.txt',
    'link/keep.txt',
    'link/gone.txt',
    project.registry,
  ]) {
    expect(await bot.ask(`!file_read ${path}`)).toMatchObject({
      status: 'refused',
      text: `${path} is not among the files that this skill may read.`,
    });
  }
});

test('never reads the bot’s own files, and with no roots reads nothing', async () => {
  const { bot } = await setUp(['.']);
  for (const path of ['.env', 'skills.registry.yaml', '.skillbot/skillbot.db', 'skills/team/note/index.ts']) {
    expect((await bot.ask(`!file_read ${path}`)).status).toBe('refused');
  }
  expect((await (await setUp([])).bot.ask('read root/a.txt')).status).toBe('refused');
});
