import { expect, inject, test } from 'vitest';
import { startBot, WITH_ENCODERS } from '../../support/bot.ts';
import { makeProject, moduleSkill } from '../../support/project.ts';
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
  expect((await bot.answer(card, 'approve')).text).toMatch(/^Scheduled deploy a service.*2\.14\.10.*18:00/s);
  const both = await bot.ask('every morning at 8 show me the api logs and the open incidents');
  expect(both.text).toMatch(/Scheduled .*log.*Scheduled .*incidents/s);
  expect((await bot.ask('restart api in prod before 6pm')).text).toContain('What does "before" mean for the time?');
  expect(effects()).toEqual([]);

  const without = await setUp({ skills: { task_schedule: { enabled: false } } });
  expect((await without.bot.ask('restart api in prod at 6pm')).text).toContain('I cannot do things later');
});

test('what cannot be honoured is said', async () => {
  const { bot } = await setUp();
  await bot.ask('remember that I like tea');
  for (const [text, status, words] of [
    ["Don't, forget about tea and forget about sky", 'no_skill', 'I did not run “Erase what'],
    ['I already restarted api in prod', 'no_skill', 'sounds like a report'],
    ['did someone restart api in prod?', 'no_skill', 'you only asked about it'],
    ['if the queue is long, restart worker in prod', 'refused', 'needs a language model'],
    ['show the api logs in #ops', 'refused', 'cannot honour “#ops”'],
    ['show the api logs and send them to ops@example.com', 'refused', 'I ran nothing'],
    ['show the api logs from yesterday', 'needs_choice', 'cannot use “from yesterday”'],
    ['restart api in prod and order a pizza', 'needs_approval', 'I did not use “order a pizza”'],
    ['deploy whatever the api logs show', 'done', 'I did not use “deploy”'],
    ['restart the api in prod in eu-west', 'needs_approval', 'I did not use “in eu-west”'],
    ['restart the api in prod. The window is at 6pm', 'needs_approval', 'I did not use “at 6pm”'],
    ['restart the api in prod during the outage', 'refused', 'is a condition'],
    ['restart api in prod until 6pm', 'needs_approval', 'I did not use “until 6pm”'],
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

test('a correction keeps the time, or gives a new one', async () => {
  const { bot, say, effects } = await setUp();
  await say('restart the api at 6pm');
  await say('no, I meant web');
  expect((await say('prod')).text).toMatch(/service_restart\nservice: web\nenv: prod\nOn \w+,? \d+ \w+ \d+ at 18:00/);
  const card = await say('no, I meant at 7pm');
  expect((await bot.answer(card, 'approve')).text).toMatch(/Scheduled .*web.*19:00/s);
  expect(effects()).toEqual([]);
});

test('each part of a list has its own time, or its neighbour’s', async () => {
  const { bot } = await setUp();
  const times = async (text) => {
    const { steps } = await bot.core.observe.record((await bot.ask(text)).request_id);
    return [steps.route.result, ...steps.route.result.more].map(({ when }) => when);
  };
  expect(
    await times('at 6pm restart api in prod and deploy web 1.0.0 to prod, and at 7pm restart worker in prod'),
  ).toEqual(['at 6pm', 'at 6pm', 'at 7pm']);
  expect(await times('restart api in prod now and deploy web 1.0.0 to prod at 6pm')).toEqual([undefined, 'at 6pm']);
});

test('an answer that asks, reports or defers is no value', async () => {
  const { say } = await setUp();
  await say('!service_deploy service=web');
  for (const text of ['5.3.0 to prod at 6pm', 'I already deployed 5.3.0 to prod', 'should I deploy 5.3.0 to prod?'])
    expect(await say(text), text).toMatchObject({
      status: 'needs_input',
      text: expect.stringContaining('I cannot take'),
    });
});

test('a guess is confirmed, whichever way it came and however often it is repeated', async () => {
  const close = moduleSkill(
    'ticket_close',
    { effect: 'write', allow: ['everyone'], examples: ['close the ticket', 'close OPS-1'] },
    "input: z.object({ id: z.string().regex(/^OPS-\\d+$/) }), run: ({ id }) => fs.appendFileSync(home('effects.txt'), id + '\\n')",
  );
  const show = moduleSkill(
    'ticket_show',
    { effect: 'read', allow: ['everyone'], reply: 'It is open.' },
    "input: z.object({ id: z.string().optional() }), run: () => ({ secret: 'OPS-999' })",
  );
  const project = makeProject({}, { ...close, ...show });
  const bot = await startBot(project);
  const say = (text, user) => bot.ask(text, { thread: 't', user });
  await say('!ticket_show', 'ops');
  expect((await bot.ask('close the ticket', { thread: 't', user: 'dev' })).question.options).toEqual(['id']);
  await say('!ticket_show OPS-311', 'ops');
  for (const text of ['close the ticket', 'try again', 'try again']) {
    const card = await say(text);
    expect(card).toMatchObject({
      status: 'needs_approval',
      text: expect.stringContaining('From the thread: id OPS-311'),
    });
    await bot.answer(card, 'deny');
  }
  expect(project.lines('effects.txt')).toEqual([]);
});

test('a form shows what it has, and takes a correction of that', async () => {
  const { say } = await setUp();
  await say('show the api logs in staging');
  expect((await say('deploy it')).text).toMatch(/deploy a service \(api, staging\) needs/);
  expect((await say('web')).text).toMatch(/deploy a service \(web, staging\) needs/);
  const card = await say('5.3.0');
  expect(card.text).toContain('service: web');
  expect(card.text).not.toContain('From the thread');
});

test('"never mind" withdraws a request that itself began with "cancel"', async () => {
  const cancel = moduleSkill(
    'booking_cancel',
    { allow: ['everyone'], examples: ['cancel the booking BK-1'] },
    'input: z.object({ id: z.string().regex(/^BK-\\d+$/) }), run() {}',
  );
  const bot = await startBot(makeProject({}, cancel));
  const card = await bot.ask('cancel that booking BK-7', { thread: 't' });
  expect(card.status).toBe('needs_approval');
  await bot.ask('never mind', { thread: 't' });
  await expect.poll(async () => (await bot.core.observe.record(card.request_id)).outcome?.status).toBe('cancelled');
});

test.skipIf(!inject('encoders'))('a sum in a sentence is taken whole or asked for, and never in part', async () => {
  const bot = await startBot(makeProject({ skills: { calculator: { enabled: true } } }), WITH_ENCODERS);
  for (const [text, answer] of [
    ['whats 15% of 2400', '= 360'],
    ['can you work out 12 * 4 - 3 for me?', '= 45'],
    ['whats (3 + 4) * 2', '= 14'],
    ['whats 5 + 3!', '= 11'],
    ['whats the square root of 81 + 19', 'needs:'],
  ])
    expect((await bot.ask(text)).text, text).toContain(answer);
});
