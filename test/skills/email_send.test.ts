import { expect, test } from 'vitest';
import { freePort } from '../stand-ins/loopback.ts';
import { startSmtp } from '../stand-ins/smtp.ts';
import { startBot } from '../support/bot.ts';
import { makeProject } from '../support/project.ts';

async function setUp(change = (url) => url) {
  const smtp = await startSmtp();
  const email_send = { settings: { from: 'bot@example.com', domains: ['Example.com'] } };
  const bot = await startBot(makeProject({ skills: { email_send } }), { SMTP_URL: change(smtp.env.SMTP_URL) });
  const send = async (line) => bot.answer(await bot.ask(`!email_send ${line}`), 'approve');
  return { smtp, bot, send };
}

test('sends the text as text', async () => {
  const { smtp, send } = await setUp();
  expect((await send('a@example.com,b@EXAMPLE.com "Grüße 你好" <b>hi</b>\n.\nBcc: c@example.com')).status).toBe('done');
  expect(smtp.mails).toMatchObject([
    {
      recipients: ['a@example.com', 'b@example.com'],
      subject: 'Grüße 你好',
      text: '<b>hi</b>\n.\nBcc: c@example.com\n',
      html: false,
    },
  ]);
});

test('refuses other domains before any card, and asks again for a bad address or subject', async () => {
  const { bot } = await setUp();
  for (const to of ['a@evil.test', 'a@example.com.evil.test', 'a@sub.example.com', 'a@example.com,b@evil.test']) {
    expect(await bot.ask(`!email_send ${to} Hi There`)).toMatchObject({ status: 'refused', question: null });
  }
  expect((await bot.ask('!email_send a@example.com@evil.test Hi There')).question.options).toEqual(['to']);
  expect((await bot.ask('!email_send a@example.com "Hi\r\nBcc: b@evil.test" There')).question.options).toEqual([
    'subject',
  ]);
});

test('reports the recipients that the server refused', async () => {
  const { send } = await setUp();
  expect(await send('a@example.com,nobody@example.com Hi There')).toMatchObject({
    status: 'partial',
    text: 'Sent to a@example.com.\nOnly partly done: the mail server refused nobody@example.com.',
  });
  expect((await send('nobody@example.com Hi There')).status).toBe('failed');
});

test.each([
  ['drop', 'unknown', 1],
  ['drop-early', 'failed', 0],
  ['refuse', 'failed', 0],
])('a server that does a %s gives %s', async (fault, status, mails) => {
  const { smtp, send } = await setUp((url) => `${url}?pool=true&logger=false`);
  smtp.fault = fault;
  expect(await send('a@example.com Hi There')).toMatchObject({
    status,
    text: expect.stringContaining(mails ? 'may have been sent' : 'was not sent'),
  });
  expect(smtp.mails).toHaveLength(mails);
});

test('a server that is down is a plain failure', async () => {
  const port = await freePort();
  const { send } = await setUp(() => `smtp://127.0.0.1:${port}`);
  expect(await send('a@example.com Hi There')).toMatchObject({
    status: 'failed',
    text: expect.stringContaining('was not sent'),
  });
});
