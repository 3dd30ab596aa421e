import {
  chmodSync,
  closeSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startBot } from '../support/bot.ts';
import { makeProject, yamlSkill } from '../support/project.ts';

const SECRET = 'plain-test-value-81';

async function setUp(files = {}) {
  const settings = { roots: ['./root'] };
  const project = makeProject(
    { skills: { file_write: { settings }, file_read: { settings } } },
    {
      'root/todo.md': 'one\ntwo\n',
      'other/keep.txt': 'keep',
      ...yamlSkill('deploy', { access: { secrets: ['TOKEN'] }, command: ['true'] }),
      ...files,
    },
  );
  const bot = await startBot(project, { TOKEN: SECRET });
  const at = (path) => join(project.home, path);
  const read = (path) => readFileSync(at(path), 'utf8');
  const approved = async (text) => bot.answer(await bot.ask(text), 'approve');
  return { project, bot, at, read, approved };
}

test('shows the diff, then replaces the file with its mode and a backup', async () => {
  const { bot, at, read } = await setUp();
  chmodSync(at('root/todo.md'), 0o750);
  const card = await bot.ask('write to todo.md:\none\nthree');
  expect(card.text).toContain(`Replace ${at('root/todo.md')}\n@@ -1,2 +1,2 @@\n one\n-two\n+three`);
  expect(readdirSync(at('root'))).toEqual(['todo.md']);
  expect((await bot.answer(card, 'approve')).text).toContain('.todo.md.1.bak');
  expect([read('root/todo.md'), read('root/.todo.md.1.bak')]).toEqual(['one\nthree\n', 'one\ntwo\n']);
  expect(readdirSync(at('root')).map((name) => statSync(at(`root/${name}`)).mode & 0o777)).toEqual([0o750, 0o750]);
});

test('creates, appends and empties, keeping a file’s mark and line ends', async () => {
  const { read, approved } = await setUp({ 'root/win.txt': '\ufeffa\r\nb\r\n' });
  expect((await approved('write "你好" to new/a.txt')).text).toContain('Created new/a.txt.');
  expect(read('root/new/a.txt')).toBe('你好');
  await approved('append "next" to new/a.txt');
  expect(read('root/new/a.txt')).toBe('你好\nnext\n');
  await approved('write to win.txt:\na\nc');
  await approved('!file_write win.txt d append=true');
  expect(read('root/win.txt')).toBe('\ufeffa\r\nc\r\nd\r\n');
  await approved('write "" to todo.md');
  expect(read('root/todo.md')).toBe('');
});

test('a backup never overwrites an earlier one or follows a link', async () => {
  const { at, read, approved } = await setUp({ 'root/.todo.md.1.bak': 'earlier' });
  symlinkSync(at('other/keep.txt'), at('root/.todo.md.2.bak'));
  symlinkSync(at('other/gone.txt'), at('root/.todo.md.3.bak'));
  expect((await approved('write "x" to todo.md')).data.backup).toBe(at('root/.todo.md.4.bak'));
  expect([read('root/.todo.md.1.bak'), read('other/keep.txt')]).toEqual(['earlier', 'keep']);
  expect(readdirSync(at('other'))).toEqual(['keep.txt']);
});

test('refuses a file that changed, appeared or became a link while the card waited', async () => {
  const { project, bot, at, read } = await setUp({
    'root/in.md': 'same',
    'root/out.md': 'keep',
    'root/twin.md': 'same',
  });
  const link = (path, target) => {
    rmSync(at(path), { force: true });
    symlinkSync(at(target), at(path));
  };
  for (const [path, change, left] of [
    ['todo.md', () => project.write('root/todo.md', 'theirs'), 'theirs'],
    ['new.md', () => project.write('root/new.md', 'theirs'), 'theirs'],
    ['in.md', () => link('root/in.md', 'root/twin.md'), 'same'],
    ['out.md', () => link('root/out.md', 'other/keep.txt'), 'keep'],
    ['sub/keep.txt', () => link('root/sub', 'other'), 'keep'],
  ]) {
    const card = await bot.ask(`write "mine" to ${path}`);
    change();
    expect((await bot.answer(card, 'approve')).status, path).toBe('refused');
    expect(read(`root/${path}`)).toBe(left);
  }
  expect(readdirSync(at('root')).filter((name) => name.startsWith('.'))).toEqual([]);
});

test('of two cards approved at once, one is written and the other refused', async () => {
  const { project, bot } = await setUp();
  const cards = [await bot.ask('append "a" to todo.md'), await bot.ask('append "b" to todo.md')];
  const reports = await Promise.all(cards.map((card) => bot.answer(card, 'approve')));
  expect(reports.map(({ status }) => status).sort()).toEqual(['done', 'refused']);
  expect(project.lines('root/todo.md')).toEqual(['one', 'two', reports[0].status === 'done' ? 'a' : 'b']);
});

test('never writes the mask over a secret, nor shows the secret in a diff', async () => {
  const { bot, read } = await setUp({ 'root/app.conf': `port=80\ntoken=${SECRET}\n` });
  const { content } = (await bot.ask('read app.conf')).data;
  expect(await bot.ask(`write to app.conf:\n${content.replace('80', '81')}`)).toMatchObject({
    status: 'refused',
    text: expect.stringContaining('real value would be lost'),
  });
  const card = await bot.ask('append "debug=1" to app.conf');
  expect(card.text).toContain(' token=[secret]\n+debug=1');
  await bot.answer(card, 'approve');
  expect(read('root/app.conf')).toBe(`port=80\ntoken=${SECRET}\ndebug=1\n`);
});

test('refuses bad targets and bad text before any card', async () => {
  const { bot, at, read } = await setUp({ 'root/a/b.png': Buffer.from([0x89, 0]), 'root/big.log': 'x'.repeat(3e6) });
  symlinkSync(at('other/keep.txt'), at('root/link.md'));
  for (const [args, cause] of [
    ['link.md x', 'not among the files'],
    ['../other/keep.txt x', 'not among the files'],
    ['a x', 'not a file'],
    ['todo.md/a.txt x', 'not a folder'],
    ['a/b.png x', 'not UTF-8'],
    ['big.log x', 'up to 2 MiB'],
    ['todo.md one\ntwo', 'already has'],
    ['todo.md "" append=true', 'nothing to add'],
    [`todo.md ${'x\n'.repeat(1500)}`, 'too much to review'],
  ]) {
    expect(await bot.ask(`!file_write ${args}`)).toMatchObject({
      status: 'refused',
      text: expect.stringContaining(cause),
    });
  }
  expect(read('other/keep.txt')).toBe('keep');
  expect((await bot.ask('!file_write todo.md')).status).toBe('needs_input');
  expect((await (await startBot(makeProject())).ask('!file_write a.txt x')).text).toContain('settings.roots');
});

test('a program that holds the file open loses no line to an append', async () => {
  const { at, read, approved } = await setUp();
  const log = openSync(at('root/todo.md'), 'a');
  await approved('append "three" to todo.md');
  writeSync(log, 'four\n');
  closeSync(log);
  expect(read('root/todo.md')).toBe('one\ntwo\nthree\nfour\n');
});
