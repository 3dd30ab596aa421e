import { describe, expect, inject, test } from 'vitest';
import { serve } from '../stand-ins/loopback.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { startBot } from '../support/bot.ts';
import { cardNumber, connect, postWith } from '../support/chat.ts';
import { makeProject, tempFolder } from '../support/project.ts';

const fenced = (code, tag = '') => `\`\`\`${tag}\n${code}\n\`\`\``;

async function setUp(code_run = {}) {
  const files = { '.env': 'SMTP_URL=smtp://bot:plain-test-value-81@127.0.0.1:1\n', 'files/notes.txt': 'ours' };
  const project = makeProject({ skills: { code_run } }, files);
  const bot = await startBot(project);
  const run = async (language, code) => bot.answer(await bot.ask(`run this ${language}: ${fenced(code)}`), 'approve');
  return { project, bot, run };
}

test('is not offered without a sandbox', async () => {
  const bot = await startBot(makeProject(), { PATH: tempFolder() });
  expect(bot.core.catalog.withheld.has('code_run')).toBe(true);
});

describe.skipIf(!inject('sandbox'))('in the sandbox', () => {
  test('its phrases win over shell_run, and the card has the whole code', async () => {
    const { bot } = await setUp();
    const code = 'for n in (1, 2):\n    print(n)';
    for (const text of [
      `run this python: ${fenced(code)}`,
      `Run Python ${fenced(code, 'py')}`,
      `execute this:\n${fenced(code, 'python')}`,
      `run ${fenced(code)} in python3`,
      `!code_run py ${fenced(code)}`,
    ]) {
      expect(await bot.ask(text), text).toMatchObject({
        skill: 'code_run',
        status: 'needs_approval',
        text: expect.stringContaining(`Language: python\n\n${code}\n`),
      });
    }
    for (const text of ['run node --version', 'run python3 job.py'])
      expect((await bot.ask(text)).skill).toBe('shell_run');
    for (const line of ['python', 'python " "', 'ruby puts 1'])
      expect((await bot.ask(`!code_run ${line}`)).status).toBe('needs_input');
  });

  test('shows what the code prints, also when it fails', async () => {
    const { run } = await setUp();
    expect(await run('python', 'print("你好", 2 ** 64)')).toMatchObject({
      status: 'done',
      text: '你好 18446744073709551616',
    });
    expect((await run('js', 'import os from "node:os"; console.log(await typeof os)')).text).toBe('object');
    expect((await run('js', 'require("node:os")')).text).toBe('The code ran and printed nothing.');
    expect(await run('python', 'print("before")\n1 / 0')).toMatchObject({
      status: 'failed',
      text: expect.stringMatching(/status 1.*before.*line 2.*ZeroDivisionError/s),
    });
  });

  test('has no network and none of the project, even if the registry waives the sandbox', async () => {
    const { run, project } = await setUp({ sandbox: false });
    const server = await serve(() => ({ text: 'reached' }));
    const fetched = await run(
      'js',
      `fetch("${server.url}").then(() => console.log("reached"), () => console.log("cut off"))`,
    );
    expect(fetched.text).toBe('cut off');
    expect(server.requests).toEqual([]);
    const paths = ['.env', 'skills.registry.yaml', 'files/notes.txt'].map((name) => `${project.home}/${name}`);
    const code = `import os\nprint([p for p in ${JSON.stringify(paths)} if os.path.exists(p)], "SMTP_URL" in os.environ)`;
    expect((await run('python', code)).text).toBe('[] False');
  });

  test('an endless loop is ended, and leaves no doubt', async () => {
    const { run } = await setUp({ settings: { seconds: 1 } });
    const deaf = 'process.on("SIGTERM", () => {}); for (;;);';
    for (const report of await Promise.all([run('python', 'while True: pass'), run('js', deaf)]))
      expect(report).toMatchObject({ status: 'failed', text: expect.stringContaining('ended after 1 s') });
  });

  test('a memory hog is ended', async () => {
    const { run } = await setUp({ memory_mb: 256 });
    for (const report of [
      await run('python', 'kept = [bytearray(2 ** 24) for _ in range(64)]'),
      await run('js', 'const kept = Array.from({ length: 64 }, () => new Array(2 ** 21).fill(0.5))'),
    ])
      expect(report).toMatchObject({ status: 'failed', text: expect.stringMatching(/(out|lack) of memory/) });
  });

  test('reads attachments, and takes a fence’s tag from Slack for no code', async () => {
    const chat = await startSlack('http');
    await connect(chat);
    const code = fenced('print(sum(map(int, open("my numbers.txt"))))', 'python');
    await chat.say('lead', `run this python: ${code}`, { attach: { 'my numbers.txt': '4000\n321\n' } });
    const card = await cardNumber(chat, 1);
    expect(card.text).toContain('File: my numbers.txt (9 bytes)\n\nprint(');
    await chat.click('lead', card, 'Approve');
    await postWith(chat, '```\n4321');
  });
});
