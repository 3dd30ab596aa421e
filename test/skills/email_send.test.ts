import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { openTransport, tlsRefusal } from '../../skills/messages/email_send/transport.ts';
import { freePort } from '../stand-ins/loopback.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { startProxyTo, startSmtp } from '../stand-ins/smtp.ts';
import { runJson, startBot } from '../support/bot.ts';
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

describe('signing in', () => {
  const SELF_SIGNED = 'tls.rejectUnauthorized=false';

  /** Over a connection to the stand-in, so that the URL's host is neither looked up nor reached. */
  async function signIn(smtp, url) {
    const connection = smtp.connect();
    await once(connection, 'connect');
    return openTransport(url, { connection })
      .verify()
      .catch((error) => tlsRefusal(error) ?? error.message);
  }

  test.each(['none', 'refused', 'no EHLO'])('off loopback, a server with TLS “%s” gets no password', async (tls) => {
    const smtp = await startSmtp({ tls });
    const hosts = [
      'mail.example.com',
      '192.0.2.1',
      '[2001:db8::1]',
      '[::ffff:192.0.2.1]',
      '127.0.0.1.example.com',
      'localhost.example.com',
      'notlocalhost',
      'mail.example.com?ignoreTLS=true',
      'mail.example.com?requireTLS=false',
      'mail.example.com?opportunisticTLS=true&forceAuth=true',
      'mail.example.com:465?secure=false',
      'mail.example.com?secured=true',
      'mail.example.com?host=127.0.0.1',
      'mail.example.com?service=Maildev',
      '127.0.0.1?service=Outlook365',
    ];
    const results = await Promise.all(hosts.map(async (host) => [host, await signIn(smtp, smtp.urlAt(host))]));
    expect(results).toEqual(hosts.map((host) => [host, expect.stringContaining('would not start TLS')]));
    expect(smtp.signIns).toEqual([]);
  });

  test('loopback needs no TLS', async () => {
    const smtp = await startSmtp();
    const hosts = ['127.0.0.1', '127.8.9.10', '[::1]', 'localhost', 'LocalHost'];
    await Promise.all(hosts.map((host) => signIn(smtp, smtp.urlAt(host))));
    expect(smtp.signIns).toEqual(hosts.map(() => 'clear'));
  });

  test('a relay that takes no password needs no TLS, and the query cannot add a password', async () => {
    const smtp = await startSmtp();
    expect(await signIn(smtp, 'smtp://mail.example.com')).toBe(true);
    await signIn(smtp, 'smtp://mail.example.com?auth.user=bot&auth.pass=plain');
    expect(smtp.signIns).toEqual([]);
  });

  test.each(['starttls', 'implicit'])('off loopback, %s TLS carries it if the certificate is accepted', async (tls) => {
    const smtp = await startSmtp({ tls });
    expect(await signIn(smtp, smtp.urlAt('mail.example.com'))).toContain('certificate');
    expect(await signIn(smtp, smtp.urlAt(`mail.example.com?ignoreTLS=true&${SELF_SIGNED}`))).toBe(true);
    expect(smtp.signIns).toEqual(['encrypted']);
  });

  async function sendThroughProxy(tls, host) {
    const smtp = await startSmtp({ tls });
    const env = { SMTP_URL: smtp.urlAt(`${host}:587?proxy=${await startProxyTo(smtp)}&${SELF_SIGNED}`) };
    const bot = await startBot(makeProject({ skills: { email_send } }), env);
    return { smtp, report: await bot.answer(await bot.ask('!email_send a@example.com Hi There'), 'approve') };
  }

  test.each([
    ['none', 'mail.example.com'],
    ['refused', 'mail.example.com'],
    ['none', '127.0.0.1'],
  ])('with TLS “%s” at %s behind a proxy, the mail fails with the cause and the fix', async (tls, host) => {
    const { smtp, report } = await sendThroughProxy(tls, host);
    expect(report).toMatchObject({
      status: 'failed',
      text: expect.stringMatching(/was not sent: .*would not start TLS.*smtps:.*SMTP_URL/),
    });
    expect(smtp).toMatchObject({ signIns: [], mails: [] });
  });

  test('a remote server with STARTTLS gets the mail', async () => {
    const { smtp, report } = await sendThroughProxy('starttls', 'mail.example.com');
    expect(report.status).toBe('done');
    expect(smtp).toMatchObject({ signIns: ['encrypted'], mails: [{ subject: 'Hi' }] });
  });

  test('doctor keeps the same rule', async () => {
    const smtp = await startSmtp();
    const SMTP_URL = smtp.urlAt(`mail.example.com:587?pool=true&proxy=${await startProxyTo(smtp)}`);
    const { checks } = await runJson(makeProject(), ['doctor'], { SMTP_URL });
    expect(checks.find(({ name }) => name === 'smtp')).toMatchObject({
      status: 'failed',
      detail: expect.stringContaining('would not start TLS'),
      fix: expect.stringContaining('smtps://'),
    });
    expect(smtp.signIns).toEqual([]);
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
