import { expect, test } from 'vitest';
import { serve } from '../stand-ins/loopback.ts';
import { startBot } from '../support/bot.ts';
import { makeProject } from '../support/project.ts';

async function setUp() {
  const target = await serve(() => ({ json: { up: true } }));
  const http_request = { settings: { hosts: [target.host] }, approval: { expires: '5m' } };
  return { target, bot: await startBot(makeProject({ skills: { http_request } })) };
}

test('GET and HEAD run at once, and the answer is not raw JSON', async () => {
  const { bot, target } = await setUp();
  expect(await bot.ask(`fetch ${target.url}/health`)).toMatchObject({
    data: { status: 200, body: { up: true } },
    text: 'Up: yes',
  });
  expect((await bot.ask(`head ${target.url}`)).status).toBe('done');
  expect(target.requests.map((request) => request.method)).toEqual(['GET', 'HEAD']);
});

test.each(['POST', 'put', 'PATCH', 'DELETE'])('%s shows the whole request and waits for approval', async (method) => {
  const { bot, target } = await setUp();
  const asked = await bot.ask(`!http_request ${target.url}/x method=${method} body='{"a": 1}'`);
  expect(asked.text).toContain(`${method.toUpperCase()} ${target.url}/x\nContent-Type: application/json\n\n{"a": 1}`);
  expect(target.requests).toEqual([]);
  await bot.answer(asked, 'approve');
  expect(target.requests).toMatchObject([{ method: method.toUpperCase(), body: '{"a": 1}' }]);
});

test('refuses what is not a web address', async () => {
  const { bot } = await setUp();
  for (const url of ['file:///etc/hostname', 'nonsense'])
    expect((await bot.ask(`!http_request ${url}`)).status).toBe('refused');
});

test.for([
  ['utf8mb4', Buffer.from('€5 “a”')],
  ['windows-1252', Buffer.from([0x80, 0x35, 0x20, 0x93, 0x61, 0x94])],
])('a body with the charset %s is read', async ([charset, text]) => {
  const target = await serve(() => ({ headers: { 'content-type': `text/plain; charset=${charset}` }, text }));
  const bot = await startBot(makeProject({ skills: { http_request: { settings: { hosts: [target.host] } } } }));
  expect((await bot.ask(`fetch ${target.url}`)).data.body).toBe('€5 “a”');
});

test.for(['{"ok":true}', '{"name": "Ann B", "tags": [{"n": 2}]}'])(
  'JSON in a sentence is the whole body: %s',
  async (body) => {
    const { bot, target } = await setUp();
    await bot.answer(await bot.ask(`post ${body} to ${target.url}/hook`), 'approve');
    expect(target.requests).toMatchObject([{ method: 'POST', path: '/hook', body }]);
  },
);
