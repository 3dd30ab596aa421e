import { expect, test } from 'vitest';
import { startBot } from '../../support/bot.ts';
import { makeProject } from '../../support/project.ts';
import { serviceSkills } from '../../support/services.ts';

async function setUp(registry = {}) {
  const project = makeProject(registry, serviceSkills);
  const bot = await startBot(project);
  return {
    bot,
    say: (text, user) => bot.ask(text, { thread: 't', user }),
    effects: () => project.lines('effects.txt'),
  };
}

test('a sentence that no pattern matches goes straight to its card, and a read runs', async () => {
  const { bot, effects } = await setUp();
  const card = await bot.ask('Could you restart Web in *production*?');
  expect(card).toMatchObject({ status: 'needs_approval', args: { service: 'web', env: 'prod' } });
  await bot.answer(card, 'approve');
  expect(effects()).toEqual(['restart web prod']);
  expect((await bot.ask('logs of the workers in live')).text).toBe('logs worker prod');
  expect((await bot.ask('!service_logs worker env=live')).text).toBe('logs worker prod');
});

test('a form asks for what is missing, and takes words for an answer', async () => {
  const { say } = await setUp();
  expect((await say('deploy web')).question.options).toEqual(['env', 'version']);
  expect((await say("it's v5.3.0")).question.options).toEqual(['env']);
  expect(await say('thanks')).toMatchObject({ text: 'You are welcome.' });
  expect((await say('production')).args).toEqual({ service: 'web', env: 'prod', version: '5.3.0' });
  await say('please deploy');
  expect((await say('api 1.0.0 staging')).args).toEqual({ service: 'api', env: 'staging', version: '1.0.0' });
});

test('a form swallows no new request', async () => {
  const { bot, say } = await setUp();
  const form = await say('restart the api');
  expect((await say('show the web logs')).text).toBe('logs web prod');
  expect((await bot.status(form.request_id)).status).toBe('needs_input');
});

test('a value that is not listed is asked about, and no default or earlier value takes its place', async () => {
  const { say } = await setUp();
  await say('show the api logs in staging');
  const form = await say('show the web logs in the qa environment');
  expect(form).toMatchObject({ question: { options: ['env'] }, text: expect.stringContaining('I know no env “qa”') });
  expect((await say('staging')).text).toBe('logs web staging');
  expect((await say('restart the mailer in prod')).question.options).toEqual(['service']);
});

test('several calls share one card', async () => {
  const { bot, effects } = await setUp();
  for (const text of [
    'restart api and worker in staging',
    'restart web in prod and api in staging, then deploy web 1.0.0 to prod',
  ]) {
    const card = await bot.ask(text);
    expect((await bot.answer(card, 'approve')).status).toBe('done');
  }
  expect(effects()).toEqual([
    'restart api staging',
    'restart worker staging',
    'restart web prod',
    'restart api staging',
    'deploy web prod 1.0.0',
  ]);
});

test('a time makes a schedule of each call, and nothing runs now', async () => {
  const { bot, effects } = await setUp();
  const card = await bot.ask('deploy web 2.14.10 to prod at 6pm');
  expect((await bot.answer(card, 'approve')).text).toMatch(/^Scheduled .*service_deploy.*2\.14\.10.*18:00/s);
  const both = await bot.ask('every morning at 8 show me the api logs and the open incidents');
  expect(both.text).toMatch(/Scheduled .*service_logs.*Scheduled .*incident_list/s);
  expect((await bot.ask('restart api in prod until 6pm')).text).toContain('What does "until" mean for the time?');
  expect(effects()).toEqual([]);

  const without = await setUp({ skills: { task_schedule: { enabled: false } } });
  expect((await without.bot.ask('restart api in prod at 6pm')).text).toContain('I cannot do things later');
});

test('what cannot be honoured is said', async () => {
  const { bot } = await setUp();
  await bot.ask('remember that I like tea');
  for (const [text, status, words] of [
    ["Don't, forget about tea and forget about sky", 'no_skill', 'I did not run memory_forget'],
    ['I already restarted api in prod', 'no_skill', 'I took that for news'],
    ['did someone restart api in prod?', 'no_skill', 'you only asked about it'],
    ['if the queue is long, restart worker in prod', 'refused', 'needs a language model'],
    ['show the api logs in #ops', 'refused', 'cannot honour “#ops”'],
    ['show the api logs and send them to ops@example.com', 'refused', 'I ran nothing'],
    ['show the api logs from yesterday', 'needs_choice', 'cannot answer for “from yesterday”'],
    ['restart api in prod and order a pizza', 'needs_approval', 'I did not use “order a pizza”'],
    ['restart api in prod for 10 minutes', 'needs_approval', 'I did not use “10 minutes”'],
  ]) {
    expect(await bot.ask(text), text).toMatchObject({ status, text: expect.stringContaining(words) });
  }
});

test('a follow-up takes its values from earlier requests, and says so', async () => {
  const { bot, say } = await setUp();
  await say('show the api logs in prod');
  expect((await say('and staging?')).text).toContain('logs api staging');
  const card = await say('ok restart it');
  expect(card).toMatchObject({
    args: { service: 'api', env: 'staging' },
    text: expect.stringContaining('From the thread: service api, env staging.'),
  });
  expect((await bot.ask('ok restart it')).args).toBeNull();
});

test('what was private gives no values to others', async () => {
  const { say } = await setUp({ skills: { service_logs: { private: true } } });
  await say('show the api logs in prod', 'ops');
  expect((await say('ok restart it', 'dev')).text).not.toMatch(/From the thread|service: api/);
});

test('greetings and thanks get a short answer, in their language', async () => {
  const { bot } = await setUp();
  for (const [text, reply] of [
    ['hi!', /^Hello!/],
    ['good morning, how are you', /^Hello!/],
    ['thanks, that did it :tada:', /^You are welcome/],
    ['谢谢', /^不客气/],
    ["that's me done, see you tomorrow", /^See you/],
    ['hi, show the api logs, thanks!', /^logs api prod/],
  ]) {
    expect((await bot.ask(text)).text).toMatch(reply);
  }
});
