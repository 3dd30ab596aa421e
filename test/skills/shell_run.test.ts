import { rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startBot } from '../support/bot.ts';
import { makeProject } from '../support/project.ts';

async function setUp() {
  const commands = [
    { run: 'echo open', allow: ['oncall'], approval: false },
    { run: 'printf [%s] <word>', approval: false },
    { run: 'env', approval: false },
    'echo <api|billing>',
    { run: 'echo <word>', approval: { by: ['oncall'] } },
    'sort <file>',
    'tail -n <number> <file>',
  ];
  const registry = {
    roles: { oncall: ['terminal:dev'] },
    skills: { shell_run: { settings: { roots: ['./root'], commands } } },
  };
  const project = makeProject(registry, { 'root/in.txt': 'b\na\n', 'other.txt': 'outside\n' });
  return { project, bot: await startBot(project, { SMTP_URL: 'smtp://bot:plain-test-value-81@127.0.0.1:1' }) };
}

test('runs a listed command after approval, with its file as the card showed it', async () => {
  const { bot, project } = await setUp();
  const asked = await bot.ask('run tail -n 1 in.txt');
  expect(asked.text).toContain(`tail -n 1 ${project.home}/root/in.txt`);
  expect(await bot.answer(asked, 'approve')).toMatchObject({ status: 'done', text: 'a' });
});

test('refuses anything that is not listed, before any card', async () => {
  const { bot, project } = await setUp();
  const commands = [
    'date',
    'sort -o out.txt in.txt',
    'sort -oout.txt',
    'sort ../other.txt',
    'tail -n x in.txt',
    'tail -n -1 in.txt',
    'echo api; date',
    'echo api | sort',
    'echo -n',
    'echo',
    '/bin/echo api',
    'A=b env',
    'echo "open',
  ];
  for (const command of commands)
    expect(await bot.ask(`run ${command}`), command).toMatchObject({ status: 'refused', question: null });
  expect(project.lines('out.txt')).toEqual([]);
});

test('the first rule that matches says who may, and who approves', async () => {
  const { bot } = await setUp();
  expect((await bot.ask('run echo open', { user: 'dev' })).text).toBe('open');
  expect((await bot.ask('run echo open')).status).toBe('refused');
  expect((await bot.ask('run echo api', { user: 'dev' })).status).toBe('refused');
  expect((await bot.ask('run echo api')).text).toContain('from admin');
  expect((await bot.ask('run echo other')).text).toContain('from oncall');
});

test.each([
  ['"$(id); `id` > x"', '[$(id); `id` > x]'],
  ['*', '[*]'],
  ['“disk full”', '[disk full]'],
])('there is no shell: %s', async (argument, expected) => {
  const { bot } = await setUp();
  expect((await bot.ask(`run printf [%s] ${argument}`)).text).toBe(expected);
});

test('a dash that the chat client lengthened is checked as the option it was', async () => {
  const { bot } = await setUp();
  expect((await bot.ask('run printf [%s] —help')).status).toBe('refused');
});

test('the command sees none of the bot’s settings', async () => {
  const { bot } = await setUp();
  expect((await bot.ask('run `env`')).text.split('\n').filter((line) => !/^(PATH|PWD)=/.test(line))).toEqual([]);
});

test('a file that became a link while the card waited is refused', async () => {
  const { bot, project } = await setUp();
  const asked = await bot.ask('run sort in.txt');
  rmSync(`${project.home}/root/in.txt`);
  symlinkSync(`${project.home}/other.txt`, `${project.home}/root/in.txt`);
  expect((await bot.answer(asked, 'approve')).status).toBe('refused');
});
