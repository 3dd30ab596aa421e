import { spawn } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { serve } from '../stand-ins/loopback.ts';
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

test('an empty command is asked for, and a failing one shows its status and output', async () => {
  const bot = await startBot(makeProject({ skills: { shell_run: { settings: { commands: ['ls <word>'] } } } }));
  expect((await bot.ask('!shell_run')).status).toBe('needs_input');
  expect((await bot.ask('!shell_run " "')).status).toBe('refused');
  expect(await bot.answer(await bot.ask('run ls missing'), 'approve')).toMatchObject({
    status: 'failed',
    text: expect.stringMatching(/ls exited with code \d.*missing/s),
  });
});

test('only the approvers that a rule names can approve, and each run needs its own card', async () => {
  const { bot } = await setUp();
  const asked = await bot.ask('run echo other');
  expect((await bot.answer(asked, 'approve')).status).toBe('needs_approval');
  expect((await bot.answer(asked, 'approve', 'dev')).text).toBe('other');
  expect((await bot.ask('run echo other')).status).toBe('needs_approval');
});

describe.skipIf(!inject('sandbox'))('under bubblewrap', () => {
  async function confined(settings = {}) {
    const commands = [
      { run: 'cat <word>', approval: false },
      { run: 'node -p <word>', approval: false },
      { run: 'head <word>', approval: false, sandbox: false },
    ];
    const files = { '.env': 'COLOUR=teal\n', 'notes.txt': 'on the machine\n' };
    const bot = await startBot(makeProject({ skills: { shell_run: { settings: { commands, ...settings } } } }, files));
    return { bot, node: (code) => bot.ask(`run node -p '${code}'`) };
  }

  test('a command sees the machine but not the bot’s own files, unless its rule waives the sandbox', async () => {
    const { bot } = await confined();
    expect((await bot.ask('run cat notes.txt')).text).toBe('on the machine');
    expect((await bot.ask('run cat .env')).text).not.toContain('teal');
    expect((await bot.ask('run cat skills.registry.yaml')).text).not.toContain('commands');
    expect((await bot.ask('run head .env')).text).toBe('COLOUR=teal');
  });

  test('a command cannot signal another process, or gain privileges as sudo does', async () => {
    const { bot, node } = await confined();
    const other = spawn('cat');
    onTestFinished(() => other.kill());
    expect((await node(`process.kill(${other.pid}, 0)`)).text).toContain('ESRCH');
    expect((await bot.ask(`run node -p 'fs.readFileSync("/proc/self/status", "utf8")'`)).text).toMatch(
      /NoNewPrivs:\s+1/,
    );
  });

  test.each([
    [{}, 'failed', 0],
    [{ network: true }, 'done', 1],
  ])('with the settings %j, a request to a server is %s', async (settings, status, requests) => {
    const { node } = await confined(settings);
    const server = await serve(() => ({ text: 'up' }));
    expect((await node(`fetch("${server.url}")`)).status).toBe(status);
    expect(server.requests).toHaveLength(requests);
  });
});
