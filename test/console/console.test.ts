import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { serve } from '../stand-ins/loopback.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { runCommand, spawnBot, spawnCommand, startBot } from '../support/bot.ts';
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

test('filters are exact, find a skill at any step, and go on in pages', async () => {
  const files = {
    ...noteSkill({ allow: ['everyone'] }),
    ...moduleSkill('broken', { effect: 'pure' }, "run() { throw new Error('Out of order'); }"),
    ...yamlSkill('chain', {
      steps: [
        { id: 'a', skill: 'calculator', args: { expression: '1' } },
        { id: 'b', skill: 'broken' },
      ],
    }),
  };
  const bot = await startBot(makeProject({}, files), CONSOLE);
  await bot.ask('!chain', { id: 'chain', thread: 't', user: 'u1' });
  await bot.answer(await bot.ask('!note milk', { id: 'note', thread: 't', user: 'u10' }), 'approve');
  for (let count = 0; count < 101; count++) await bot.ask('!calculator 1', { user: 'u2' });
  const page = async (query) => (await get(`${bot.consoleUrl}/api/requests?${query}`)).json();
  const ids = async (query) => (await page(query)).requests.map(({ request_id }) => request_id);
  expect(
    await Promise.all(
      [
        'skill=broken&outcome=failed',
        'skill=calculator&outcome=failed',
        'person=terminal:u1',
        'q=terminal:u1',
        'approver=terminal:local',
        'thread=chain',
        'thread=t&q=MILK',
      ].map(ids),
    ),
  ).toEqual([['chain'], [], ['chain'], ['chain'], ['note'], ['note', 'chain'], ['note']]);
  const first = await page('skill=calculator');
  const second = await page(`skill=calculator&before=${first.next}`);
  expect([first.requests.length, second.requests.length, second.next]).toEqual([100, 2, null]);
});

test('what is pending is what can still be answered, and by whom', async () => {
  const registry = {
    roles: { admin: ['terminal:lead', 'terminal:ops'] },
    skills: { note: { approval: { count: 2 } } },
  };
  const project = makeProject(registry, noteSkill());
  const bot = await startBot(project);
  await bot.answer(await bot.ask('!note a', { user: 'lead' }), 'approve', 'ops');
  await bot.ask('!note');
  const { request_id } = await bot.ask('!note c');
  // With no worker about, neither a cancellation nor an expiry is worked through.
  await bot.core.drain();
  await bot.core.cancel(request_id, 'terminal:local');
  expect(await bot.core.observe.pending()).toMatchObject([
    { text: 'The note skill (a)', awaited: ['terminal:local'], needed: 1, barred: 'terminal:lead' },
    { text: '!note', question: { kind: 'form' } },
  ]);
  bot.clock.ahead += 7_200_000;
  expect(await bot.core.observe.pending()).toEqual([]);
  await bot.core.settle(request_id);
  expect(JSON.stringify((await bot.core.observe.trace(request_id)).steps.map(({ state }) => state))).not.toContain(
    'waiting',
  );
});

test('the console on its own sees a skill that was added since its start', async () => {
  const project = makeProject();
  const command = spawnCommand(project, ['console'], CONSOLE);
  await expect.poll(() => command.stderr).toContain('The console is at');
  for (const [path, content] of Object.entries(noteSkill())) project.write(path, content);
  const init = { method: 'POST', body: '!note milk', headers: { authorization: `Bearer ${TOKEN}` } };
  const tried = async () => (await fetch(`${/http:\S+/.exec(command.stderr)[0]}api/route`, init)).json();
  await expect.poll(tried).toMatchObject({ status: 'needs_approval', calls: [{ skill: 'note' }] });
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
    // Past the button and the five filters.
    for (const key of [...Array(7).fill('Tab'), 'Enter']) await page.keyboard.press(key);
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
    expect([
      project.lines('effects.txt'),
      (await (await get(`${bot.consoleUrl}/api/requests`)).json()).requests,
    ]).toEqual([[], []]);
  });

  test('a dry run shows each step and the reading, as the person who is named', async () => {
    const skills = { shell_run: { settings: { commands: ['date'] } } };
    const { page, shows } = await open(await startBot(makeProject({ skills }), CONSOLE), `#token=${TOKEN}`);
    await page.getByRole('link', { name: 'Try routing' }).click();
    await page.getByLabel('A message').fill('what is 2+2 and then run date');
    await page.keyboard.press('Enter');
    for (const text of ['needs approval', '1. Calculate 2+2', '2. Run date', 'read forshell_run']) await shows(text);
    await page.getByLabel('From').fill('terminal:dev');
    await page.keyboard.press('Enter');
    await shows('You may not do that with shell_run');
  });

  test('a token in curly quotes is taken, and any other odd one can be corrected', async () => {
    const { page, shows } = await open(await startBot(makeProject(), CONSOLE), '');
    await shows('Sign in');
    await page.getByLabel('Token').fill('to”ken');
    await page.keyboard.press('Enter');
    await shows('not accepted');
    await page.getByLabel('Token').fill(`“${TOKEN}”`);
    await page.keyboard.press('Enter');
    await shows('No request was found');
  });

  test('on a phone no page is wider than the screen, and a long message is no heading', async () => {
    const bot = await startBot(makeProject({}, noteSkill()), CONSOLE);
    await bot.ask('what is 1 + 1');
    const { request_id } = await bot.ask(`!note ${'milk '.repeat(2200)}`);
    const { page } = await open(bot);
    await page.setViewportSize({ width: 375, height: 700 });
    for (const hash of ['#requests', '#pending', '#statistics', `#request?id=${request_id}`]) {
      await page.goto(`${bot.consoleUrl}/${hash}`);
      await page.reload();
      await page.locator('section').first().waitFor();
      const overflows = await page
        .locator('html, section')
        .evaluateAll((nodes) => nodes.filter((node) => node.scrollWidth > node.clientWidth).length);
      expect([hash, overflows, (await page.locator('h1').boundingBox()).height < 200]).toEqual([hash, 0, true]);
    }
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
