import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { freePort } from '../stand-ins/loopback.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { startSmtp } from '../stand-ins/smtp.ts';
import { startBot } from '../support/bot.ts';
import { cardNumber, connect, postWith } from '../support/chat.ts';
import { makeProject } from '../support/project.ts';

const email_send = {
  settings: { from: 'Bot <bot@example.com>', domains: ['Example.com', 'example.org'], roots: ['./out'] },
};

async function setUp(change = (url) => url) {
  const smtp = await startSmtp();
  const project = makeProject({ skills: { email_send } }, { 'out/report.csv': 'a,b\n1,2\n', 'private.txt': 'no' });
  const bot = await startBot(project, { SMTP_URL: change(smtp.env.SMTP_URL) });
  const send = async (line) => bot.answer(await bot.ask(`!email_send ${line}`), 'approve');
  return { smtp, bot, send, project };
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
  expect((await send('a@example.com Hi There cc=nobody@example.org')).data.rejected).toEqual(['nobody@example.org']);
  expect(await send('nobody@example.com Hi There')).toMatchObject({
    status: 'failed',
    text: expect.stringContaining('not sent to nobody@example.com'),
  });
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

test('copies go out, and the card flags addresses outside the sender’s domain', async () => {
  const { smtp, bot } = await setUp();
  const card = await bot.ask('!email_send a@EXAMPLE.com Hi There cc=b@example.org');
  expect(card.text).toContain('To: a@EXAMPLE.com\nCc: b@example.org (outside example.com)\n');
  await bot.answer(card, 'approve');
  expect(smtp.mails).toMatchObject([{ recipients: ['a@example.com', 'b@example.org'], cc: { text: 'b@example.org' } }]);
});

test('a file that changes while the card waits is sent as the card showed it', async () => {
  const { smtp, bot, project } = await setUp();
  const card = await bot.ask('!email_send a@example.com Hi There attachments=report.csv');
  const digest = createHash('sha256').update('a,b\n1,2\n').digest('hex');
  expect(card.text).toContain(`Attachment: report.csv (8 bytes, sha256:${digest})`);
  project.write('out/report.csv', 'changed');
  expect((await bot.answer(card, 'approve')).status).toBe('done');
  expect(smtp.mails[0].attachments).toMatchObject([{ filename: 'report.csv', content: Buffer.from('a,b\n1,2\n') }]);
});

test('the message’s own files are attached', async () => {
  const [smtp, chat] = [await startSmtp(), await startSlack('http')];
  await connect(chat, { env: smtp.env, registry: { skills: { email_send } } });
  await chat.say('lead', '!email_send a@example.com Hi There', { attach: { 'a.log': 'one', 'b.log': 'two' } });
  await chat.click('lead', await cardNumber(chat, 1), 'Approve');
  await postWith(chat, 'Sent to');
  expect(smtp.mails[0].attachments.map(({ filename, content }) => `${filename} ${content}`)).toEqual([
    'a.log one',
    'b.log two',
  ]);
});

test('says in plain words what cannot be sent, before any card', async () => {
  const { bot, project } = await setUp();
  project.write('out/old/big.bin', Buffer.alloc(11 * 2 ** 20));
  project.write('out/huge.bin', Buffer.alloc(16 * 2 ** 20));
  for (const [option, expected] of [
    ['cc=ops', 'cc: “ops” is not an e-mail address'],
    ['cc=b@example.net', 'b@example.net is not in a domain'],
    [`cc=${Array.from({ length: 50 }, (_, n) => `n${n}@example.com`)}`, 'at most 50 recipients'],
    ['attachments=../private.txt', 'not among the files'],
    ['attachments=missing.csv', 'There is no file missing.csv'],
    ['attachments=old', 'old is not a file'],
    ['attachments=big.bin', 'big.bin is too large'],
    ['attachments=huge.bin', 'more than 15 MiB'],
  ]) {
    const report = await bot.ask(`!email_send a@example.com Hi There ${option}`);
    expect(report.text).toContain(expected);
    expect(report.status).not.toBe('needs_approval');
  }
});

test('with no model, common phrases keep what they say and the rest is asked for', async () => {
  const { bot } = await setUp();
  for (const [text, missing, expected] of [
    [
      'email support@example.com that the outage is over',
      ['subject'],
      'To: support@example.com\nSubject: S\n\nthe outage is over',
    ],
    ['mail ops@example.com hello', ['subject'], 'To: ops@example.com\nSubject: S\n\nhello'],
    [
      'email a@example.com and b@example.com, cc c@example.com: hi',
      ['subject'],
      'To: a@example.com, b@example.com\nCc: c@example.com\nSubject: S\n\nhi',
    ],
    ['email ops@example.com about the outage', ['subject', 'body'], 'To: ops@example.com\nSubject: S\n\nB'],
    ['mail report.csv to ops@example.com', ['subject', 'body'], 'Attachment: report.csv'],
  ]) {
    const form = await bot.ask(text);
    expect(form.question.options, text).toEqual(missing);
    expect((await bot.answer(form, missing.length > 1 ? 'subject=S body=B' : 'S')).text).toContain(expected);
  }
});
