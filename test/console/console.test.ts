import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { serve } from '../stand-ins/loopback.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { runCommand, spawnBot, startBot } from '../support/bot.ts';
import { connect, postWith } from '../support/chat.ts';
import { chromiumPath } from '../support/prerequisites.ts';
import { makeProject, moduleSkill, noteSkill, yamlSkill } from '../support/project.ts';

const TOKEN = 'a-console-token-for-tests';
const CONSOLE = { SKILLBOT_CONSOLE_TOKEN: TOKEN, SKILLBOT_CONSOLE_PORT: '0' };
const SECRET = 'plain-test-value-81';
const get = (url, token = TOKEN) => fetch(url, { headers: { authorization: `Bearer ${token}` } });

test('it needs its token, and neither it nor the metrics are where Slack’s endpoint is', async () => {
  const chat = await startSlack('http');
  const { bot } = await connect(chat, { env: CONSOLE });
  await chat.say('dev', 'what is 12 * 12');
  await postWith(chat, '144');
  await bot.idle('slack');
  expect(bot.consoleUrl).toMatch(/^http:\/\/127\.0\.0\.1:/);
  for (const path of ['/metrics', '/api/requests', '/api/pending']) {
    expect((await get(bot.consoleUrl + path, 'wrong')).status).toBe(401);
    expect((await get(`http://127.0.0.1:${bot.port}${path}`)).status).toBe(404);
  }
  const metrics = await (await get(`${bot.consoleUrl}/metrics`)).text();
  expect(metrics).toContain('skillbot_requests_total{surface="slack",status="done"} 1');
  expect(metrics).toContain('skillbot_skill_seconds_count{skill="calculator"} 1');
  expect((await startBot(makeProject())).consoleUrl).toBeUndefined();
});

test('a server logs JSON with the request id and the shape of the data, and none of the words', async () => {
  const chat = await startSlack('http');
  const { bot } = await connect(chat, {
    files: noteSkill({ effect: 'write' }),
    start: spawnBot,
    env: { LOG_LEVEL: 'debug' },
  });
  await chat.say('lead', '!note maple');
  await expect.poll(() => bot.stderr).toContain('A request ended');
  const entry = bot.stderr
    .trim()
    .split('\n')
    .map(JSON.parse)
    .find(({ skill }) => skill);
  expect(entry).toMatchObject({
    request_id: expect.stringMatching(/^slack:/),
    status: 'done',
    args: { text: 'string' },
  });
  expect(bot.stderr).not.toContain('maple');
});

describe.skipIf(!inject('chromium'))('in Chromium', () => {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({
      executablePath: chromiumPath(),
      args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
    });
  });
  afterAll(() => browser.close());

  async function open(bot, hash = `#token=${TOKEN}`) {
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    const trouble = [];
    page.on('pageerror', (error) => trouble.push(error.message));
    page.on('request', (request) => request.url().startsWith(bot.consoleUrl) || trouble.push(request.url()));
    await page.goto(`${bot.consoleUrl}/${hash}`);
    const shows = (text) => expect.poll(() => page.locator('main').textContent()).toContain(text);
    return { page, trouble, shows };
  }

  test('by keyboard alone: sign in, search, open a request, and read its steps', async () => {
    const bot = await startBot(makeProject({}, noteSkill()), CONSOLE);
    await bot.answer(await bot.ask('!note milk'), 'approve');
    await bot.ask('what is 1 + 1');
    const { page, shows, trouble } = await open(bot, '');
    const type = (text) => page.keyboard.type(`${text}\n`);
    await shows('Sign in');
    await type('wrong');
    await shows('not accepted');
    await type(TOKEN);
    await shows('1 + 1');
    await type('milk');
    await expect.poll(() => page.locator('tbody tr').count()).toBe(1);
    for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
    await shows('terminal:local: approve');
    expect(await page.locator('summary .bar').count()).toBeGreaterThan(3);
    expect(trouble).toEqual([]);
  });

  test('a message full of HTML stays text everywhere', async () => {
    const elsewhere = await serve(() => ({ text: '' }));
    const html = `<img src="${elsewhere.url}" onerror="document.title='x'"><script>document.title='x'</script><b>zeppelin</b>`;
    const bot = await startBot(makeProject({}, noteSkill()), CONSOLE);
    const card = await bot.ask(`!note ${html}`);
    await bot.ask(`!zzz ${html}`);
    const { page, shows, trouble } = await open(bot);
    for (const hash of ['#requests', `#request?id=${card.request_id}`, '#pending', '#statistics']) {
      await page.goto(`${bot.consoleUrl}/${hash}`);
      await page.reload();
      await shows(html);
      expect(await page.locator('main :is(img, script, b)').count()).toBe(0);
    }
    expect([await page.title(), trouble, elsewhere.requests]).toEqual(['Skillbot', [], []]);
  });

  test('the routing box says where a message would go, and runs nothing', async () => {
    const project = makeProject({}, noteSkill({ effect: 'write', patterns: ['jot (?<text>.+)'] }));
    const bot = await startBot(project, CONSOLE);
    const { page, shows } = await open(bot);
    await page.getByRole('link', { name: 'Try routing' }).click();
    await page.getByLabel('A message').fill('jot milk');
    await page.keyboard.press('Enter');
    await shows('note: pattern');
    expect([project.lines('effects.txt'), await (await get(`${bot.consoleUrl}/api/requests`)).json()]).toEqual([
      [],
      [],
    ]);
  });

  test('a planted secret is in no trace, log, metric, audit entry or page', async () => {
    const echo = await serve(({ headers }) => ({ status: 400, text: headers.authorization }));
    const files = {
      ...yamlSkill('call', {
        access: { secrets: ['KEY'] },
        http: { method: 'POST', url: echo.url, headers: { Authorization: '${secrets.KEY}' } },
      }),
      ...moduleSkill(
        'leak',
        { effect: 'pure', access: { secrets: ['KEY'] } },
        "run(_, { secrets }) { throw new Error('x'.repeat(270) + secrets.KEY); }",
      ),
      ...noteSkill(),
    };
    const [project, env] = [makeProject({}, files), { ...CONSOLE, KEY: SECRET, LOG_LEVEL: 'debug' }];
    const bot = await startBot(project, env);
    await bot.answer(await bot.ask('!call', { id: 'r1', thread: 't' }), 'approve');
    for (const [at, text] of ['!leak', `!note ${SECRET}`, `!zzz ${SECRET}`].entries())
      await bot.ask(text, { id: `r${at + 2}`, thread: 't' });
    expect(echo.requests[0].headers.authorization).toBe(SECRET);

    const { page } = await open(bot);
    const seen = [bot.logs.join(''), await (await get(`${bot.consoleUrl}/metrics`)).text()];
    for (const hash of ['#requests', '#pending', '#statistics', ...[1, 2, 3, 4].map((n) => `#request?id=r${n}`)]) {
      await page.goto(`${bot.consoleUrl}/${hash}`);
      await page.reload();
      await page.locator('section').first().waitFor();
      seen.push(await page.content());
    }
    const commands = [['trace', '--thread', 't'], ['audit'], ['stats'], ['replay', '--since', '1h']];
    for (const args of commands) seen.push((await runCommand(project, [...args, '--json'], env)).stdout);
    expect(seen.join()).toContain('[secret]');
    expect(seen.filter((text) => text.includes(SECRET.slice(0, 10)))).toEqual([]);
  });
});
