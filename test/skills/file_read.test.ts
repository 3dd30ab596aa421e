import { appendFileSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startSlack } from '../stand-ins/slack.ts';
import { startBot } from '../support/bot.ts';
import { connect, postWith } from '../support/chat.ts';
import { makeProject, noteSkill } from '../support/project.ts';

async function setUp(roots = ['./root']) {
  const project = makeProject(
    { skills: { file_read: { settings: { roots } } } },
    {
      'root/a.txt': '\ufeffone\r\ntwo\r\n',
      'root/empty.txt': '',
      'root/long.log': Array.from({ length: 400 }, (_, index) => `line ${index + 1}`).join('\n'),
      'root/huge.txt': '€'.repeat(300_000),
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

const numbered = (first, last, word = () => 'line') =>
  Array.from({ length: last - first + 1 }, (_, index) => `${word(first + index)} ${first + index}`).join('\n');

test('shows ranges and tails, and says which part it is', async () => {
  const { bot } = await setUp();
  for (const [text, first, last, note] of [
    ['show me the first 2 lines of long.log', 1, 2, 'only the start of long.log: the first 2 lines'],
    ['last 3 lines of long.log', 398, 400, 'only the end of long.log: the last 3 lines'],
    ['tail long.log', 101, 400, 'the last 300 lines'],
    ['tail -n 1 long.log', 400, 400, 'the last 1 line.'],
    ['查看 long.log 的最后 2 行', 399, 400, 'the last 2 lines'],
    ['lines 10-350 of long.log', 10, 350, 'only lines 10 to 350'],
    ['lines 399 to 500 of long.log', 399, 400, 'only lines 399 to 400'],
    ['!file_read long.log from=5 lines=2', 5, 6, 'only lines 5 to 6'],
  ]) {
    const report = await bot.ask(text);
    expect(report.data, text).toMatchObject({ content: numbered(first, last), truncated: true });
    expect(report.text).toContain(note);
  }
  expect((await bot.ask('last 2 lines of a.txt')).data).toMatchObject({ content: 'one\ntwo', truncated: false });
  expect((await bot.ask('tail empty.txt')).text).toBe('empty.txt is empty.');
  expect((await bot.ask('!file_read long.log from=401')).text).toContain('has only 400 lines');
  expect((await bot.ask('lines 9-3 of long.log')).text).toContain('before it starts');
  expect((await bot.ask('!file_read long.log lines=0')).status).toBe('needs_input');
});

test.each(['utf-8', 'utf-16le', 'utf-16be'])('filters and counts lines across blocks in %s', async (encoding) => {
  const { bot, project } = await setUp();
  // In UTF-16, the bytes of these characters hold a newline at an odd offset.
  const word = (number) => (number % 50_000 === 0 ? 'ERROR' : 'ਊ一ਊ fine');
  const bytes = Buffer.from(`\ufeff${numbered(1, 150_001, word)}\n`, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  project.write('root/api.log', encoding === 'utf-16be' ? bytes.swap16() : bytes);
  const read = async (args) => (await bot.ask(`!file_read api.log encoding=${encoding} ${args}`)).data;
  const errors = 'ERROR 50000\nERROR 100000\nERROR 150000';
  expect(await read('contains=error')).toMatchObject({ content: errors, truncated: false });
  expect(await read('contains=error tail=true')).toMatchObject({ content: errors, truncated: false });
  expect(await read('contains=error tail=true lines=1')).toMatchObject({ content: 'ERROR 150000', truncated: true });
  expect((await read('contains=error from=50001 to=149999')).content).toBe('ERROR 100000');
  expect((await read('from=140000 lines=2')).content).toBe(numbered(140_000, 140_001, word));
  expect((await read('tail=true lines=2')).content).toBe(numbered(150_000, 150_001, word));
  expect((await read('lines=1')).content).toBe(numbered(1, 1, word));
});

test('takes a filter in plain words, as text', async () => {
  const { bot, project } = await setUp();
  project.write('root/api.log', 'Error one\r\nfine\r\nERROR disk full\r\n');
  expect((await bot.ask('last 200 lines of api.log, errors only')).text).toBe(
    'Error one\nERROR disk full\nThat is every line with "error" in api.log.',
  );
  expect((await bot.ask('lines of api.log containing "disk full"')).data.content).toBe('ERROR disk full');
  expect((await bot.ask('!file_read api.log contains=.*')).text).toBe('No line has ".*" in api.log.');
});

test('reads only the end of a huge log, and says when a line is too long', async () => {
  const { bot, project } = await setUp();
  // A hole takes no room on disk, and would be refused as not text if it were decoded.
  truncateSync(join(project.home, 'root/empty.txt'), 8 * 2 ** 30);
  appendFileSync(join(project.home, 'root/empty.txt'), '\none\ntwo\n');
  expect((await bot.ask('last 2 lines of empty.txt')).data).toMatchObject({ content: 'one\ntwo', limit: 'lines' });
  expect((await bot.ask('tail empty.txt')).text).toMatch(/^one\ntwo\n.*\nI stopped at a line of more than 1 MiB/);
  project.write('root/wide.txt', '€'.repeat(400_000));
  expect((await bot.ask('read wide.txt')).data).toMatchObject({ content: '€'.repeat(256_000), limit: 'size' });
});

test('reads another encoding only when it is named', async () => {
  const { bot, project } = await setUp();
  project.write('root/west.txt', Buffer.from([0x80, 0x20, 0x63, 0x61, 0x66, 0xe9]));
  project.write('root/east.txt', Buffer.from([0xd6, 0xd0, 0xce, 0xc4]));
  project.write('root/stray.log', Buffer.from('\xff\nfine\n', 'latin1'));
  expect((await bot.ask('read west.txt')).text).toMatch(/not UTF-8 text.*encoding=/);
  expect((await bot.ask('!file_read west.txt contains=café')).text).toContain('encoding=');
  expect((await bot.ask('read west.txt as windows-1252')).text).toBe('€ café');
  expect((await bot.ask('read east.txt as gbk')).text).toBe('中文');
  expect((await bot.ask('!file_read east.txt encoding=runes')).text).toContain('runes is not an encoding');
  expect((await bot.ask('last 1 lines of stray.log')).data.content).toBe('fine');
});

test('reads an attachment though it has no roots', async () => {
  const chat = await startSlack('socket');
  await connect(chat);
  await chat.say('lead', '!file_read tail=true lines=1', { attach: { 'api.log': 'fine\ndisk full\n' } });
  expect((await postWith(chat, 'disk full')).text).not.toContain('fine');
});
