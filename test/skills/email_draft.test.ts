import { expect, test } from 'vitest';
import { move, startModel } from '../stand-ins/model.ts';
import { startSmtp } from '../stand-ins/smtp.ts';
import { startBot } from '../support/bot.ts';
import { makeProject } from '../support/project.ts';

/** The model gives these drafts in turn, and takes every other message for a change. */
async function setUp(drafts, args = {}) {
  const others = { arguments: args, steps: move('show', 'change-last') };
  const model = await startModel(({ name }) =>
    name === 'skill_call'
      ? (drafts.shift() ?? 'no JSON')
      : (others[name] ?? { group: 'none', skill: 'none', reason: '' }),
  );
  const smtp = await startSmtp();
  const email_send = { settings: { from: 'bot@example.com', domains: ['example.com'] } };
  const bot = await startBot(makeProject({ skills: { email_send } }), { ...model.env, ...smtp.env });
  return { model, smtp, bot, say: (text) => bot.ask(text, { thread: 'one' }) };
}

test('a draft is revised in the thread, and sent only after approval', async () => {
  const { model, smtp, bot, say } = await setUp([
    { to: ['it@example.com'], cc: [], subject: 'Outage', body: 'The long outage is over at last.' },
    { to: null, cc: ['ops@example.com'], subject: 'Outage', body: 'It is over.' },
    { to: ['it@example.com'], cc: ['ops@example.com'], subject: 'Outage', body: 'Good news: it is over.' },
  ]);
  const first = await say('draft an email to it@example.com about the outage');
  expect(first.data).toEqual({ to: ['it@example.com'], subject: 'Outage', body: 'The long outage is over at last.' });
  expect((await say('shorter, cc ops@example.com')).text).toContain(
    'To: it@example.com\nCc: ops@example.com\nSubject: Outage\n\nIt is over.',
  );
  expect(model.calls.at(-1).prompt).toMatch(/The long outage.*shorter, cc ops@example.com/);
  await say('friendlier');
  const card = await say('send it');
  expect(card).toMatchObject({ skill: 'email_send', status: 'needs_approval' });
  expect(smtp.mails).toEqual([]);
  await bot.answer(card, 'approve');
  expect(smtp.mails).toMatchObject([
    { recipients: ['it@example.com', 'ops@example.com'], text: 'Good news: it is over.\n' },
  ]);
});

test('an address that the person did not write is left out, and the send asks for one', async () => {
  const invented = {
    to: ['hr@example.com'],
    cc: ['all@example.com'],
    subject: 'Leave\nnow',
    body: 'Ask hr@example.com.',
  };
  const { say } = await setUp([invented], { request: 'a mail to hr@example.com' });
  expect((await say('I need a draft for an e-mail')).data).toEqual({ subject: 'Leave now', body: 'Ask [address].' });
  expect((await say('send it')).question.options).toEqual(['to']);
});

test('an address counts only whole, in any script’s sentence, and from a form too', async () => {
  const draft = { to: ['ops@example.com', 'Dev <devops@EXAMPLE.com>'], subject: 'S', body: 'B' };
  const { bot } = await setUp([draft, draft]);
  expect((await bot.ask('!email_draft 给devops@example.com写信')).data.to).toEqual(['devops@example.com']);
  expect((await bot.answer(await bot.ask('!email_draft'), 'thank ops@example.com.')).data.to).toEqual([
    'ops@example.com',
  ]);
});

test('bad input is asked for again, and a useless answer is a failure', async () => {
  const { bot } = await setUp([{ subject: 'No body' }]);
  for (const line of ['" "', 'x'.repeat(8001)])
    expect((await bot.ask(`!email_draft ${line}`)).status).toBe('needs_input');
  expect(await bot.ask('!email_draft hello')).toMatchObject({
    status: 'failed',
    text: expect.stringContaining('no usable answer'),
  });
});

test('is not offered without a model', async () => {
  const bot = await startBot(makeProject());
  expect(bot.core.catalog.withheld.get('email_draft')).toBe('no language model is set');
});
