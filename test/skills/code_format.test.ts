import { expect, test } from 'vitest';
import { startSlack } from '../stand-ins/slack.ts';
import { startBot } from '../support/bot.ts';
import { connect, postWith } from '../support/chat.ts';
import { makeProject } from '../support/project.ts';

test('formats the language that is named, for anyone', async () => {
  const bot = await startBot(makeProject());
  for (const [text, expected] of [
    ['format this json: {"id":12345678901234567890}', '{ "id": 12345678901234567890 }'],
    ['prettify ```ts\nlet a:number=1\n```', 'let a: number = 1;'],
    ['format CSS `a{color:red}`', 'a {\n  color: red;\n}'],
    ['!code_format language=yml code="a:   1"', 'a: 1'],
    ['format this md: # Title', 'That is already formatted.'],
  ])
    expect(await bot.ask(text, { user: 'dev' }), text).toMatchObject({ status: 'done', text: expected });
});

test('says what is wrong, with the line of a syntax error', async () => {
  const bot = await startBot(makeProject({}, { 'app.js': 'a=1' }));
  for (const [text, expected] of [
    ['format this js: ```\nlet a = 1;\nlet b = ;\n```', 'syntax error on line 2: Unexpected token.\n(request'],
    ['format this css: ```\na {}\n\nb {\n```', 'syntax error on line 3'],
    ['!code_format language=python code=a=1', 'does not format python'],
    ['!code_format code=a', 'cannot tell the language'],
    ['format this', 'Attach one file'],
    ['format app.js', 'not among the files'],
  ]) {
    const report = await bot.ask(text);
    expect(report.text).toContain(expected);
    expect(report.status).not.toBe('done');
  }
});

test('an attachment comes back as a file, untouched by the config on the disk', async () => {
  const chat = await startSlack('http');
  const files = { '.prettierrc': { semi: false, plugins: ['./missing.js'] }, '.prettierignore': '*' };
  await connect(chat, { files });
  await chat.say('dev', 'format this', { attach: { 'App.tsx': 'const a:X=<b/>\r\n' } });
  await expect
    .poll(() => chat.posts.find((post) => post.file)?.file)
    .toEqual({ name: 'App.tsx', text: 'const a: X = <b />;\n' });
  await chat.say('dev', 'format this json: ```json\n[1,2]\n```');
  await postWith(chat, '[1, 2]');
  await chat.say('dev', 'format this', { attach: { 'a.js': 'a\0b' } });
  await postWith(chat, 'a.js is not UTF-8 text');
  await chat.say('dev', 'format this', { attach: { 'b.js': '\n' } });
  await postWith(chat, 'There is no code');
  await chat.say('dev', 'format this', { attach: { 'c.js': 'a'.repeat(200_001) } });
  await postWith(chat, '200 kB');
});

test('work that outlasts the time-out is given up', async () => {
  const bot = await startBot(makeProject({ skills: { code_format: { timeout: '1s' } } }));
  // Nested arrows take the formatter ever longer, and these many times the limit even on a fast machine.
  const slow = `${'f(x => '.repeat(220)}1${')'.repeat(220)};`.repeat(6);
  expect((await bot.ask(`format this js: ${slow}`)).text).toContain('did not finish within 1 s');
  expect((await bot.ask('format this js: a=1')).text).toBe('a = 1;');
});

test('calls at once and in a row each get their own code back', async () => {
  const bot = await startBot(makeProject());
  const formatted = async (n) => (await bot.ask(`format this js: a=${n}`)).text;
  expect(await formatted(0)).toBe('a = 0;');
  expect(await Promise.all([1, 2, 3].map(formatted))).toEqual(['a = 1;', 'a = 2;', 'a = 3;']);
  expect(await formatted(4)).toBe('a = 4;');
});
