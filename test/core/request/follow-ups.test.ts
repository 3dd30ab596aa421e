import { expect, test } from 'vitest';
import { startModel } from '../../stand-ins/model.ts';
import { startBot } from '../../support/bot.ts';
import { makeProject, moduleSkill, restartSkill } from '../../support/project.ts';

async function setUp(files, env) {
  const project = makeProject({}, files);
  const bot = await startBot(project, env);
  return { bot, project, say: (text, user) => bot.ask(text, { thread: 't', user }) };
}

test('a skill that acts unasked is never repeated on a guess', async () => {
  const { say, project } = await setUp(restartSkill({ effect: 'write' }));
  await say('restart api in prod');
  expect(await say('same for billing')).toMatchObject({
    status: 'needs_input',
    text: expect.stringContaining('cannot tell'),
  });
  expect((await say('billing')).status).toBe('needs_input');
  await say('service=billing');
  expect(project.lines('effects.txt')).toEqual(['api prod', 'billing prod']);
});

test('a repeat is checked against the rights of whoever repeats it', async () => {
  const { say } = await setUp(restartSkill({ effect: 'write', allow: ['admin'] }));
  await say('restart api in prod');
  expect((await say('same for staging', 'dev')).status).toBe('refused');
  expect((await say('no, I meant staging', 'ops')).status).toBe('no_skill');
});

test('a correction can be another request altogether, and says what had already run', async () => {
  const { say } = await setUp(restartSkill({ effect: 'write' }));
  await say('restart api in prod');
  expect((await say('no, I meant what is 2 + 2')).text).toBe(
    'restart had already started, and this does not undo it.\n2 + 2 = 4',
  );
});

test('"stop" answers a form that offers it, and "approve" in words approves nothing', async () => {
  const files = {
    ...moduleSkill(
      'unit',
      { effect: 'pure' },
      "input: z.object({ verb: z.enum(['start', 'stop']) }), run: ({ verb }) => verb",
    ),
    ...restartSkill(),
  };
  const { say, bot } = await setUp(files);
  await say('!unit');
  expect(await say('stop')).toMatchObject({ status: 'done', text: 'stop' });
  const card = await say('restart api in prod');
  expect((await say('approve')).status).toBe('refused');
  expect((await bot.status(card.request_id)).status).toBe('needs_approval');
});

test('with a model, free words revise the open card, and "restart it" gets no invented target', async () => {
  const answers = { follow_up: { kind: 'change' }, arguments: { service: 'api', env: 'staging' } };
  let skill = 'none';
  const model = await startModel(
    ({ name }) => answers[name] ?? { group: skill === 'none' ? skill : 'team', skill, reason: '' },
  );
  const { say, bot } = await setUp(restartSkill({ keywords: ['restart'] }), model.env);
  const first = await say('restart api in prod');
  expect(await say('hmm, rather somewhere safer')).toMatchObject({ status: 'needs_approval', args: answers.arguments });
  expect((await bot.status(first.request_id)).status).toBe('cancelled');
  skill = 'restart';
  expect((await bot.ask('restart it')).question).toMatchObject({ kind: 'form', options: ['service', 'env'] });
});

test('an answer whose stream is cut short is not posted', async () => {
  const model = await startModel(({ name }) =>
    name === 'prose' ? ['Half of', null] : { group: 'none', skill: 'none', reason: '' },
  );
  const { say } = await setUp({}, model.env);
  expect((await say('explain opera')).text).toContain('I have no skill');
  expect(model.calls.at(-1).name).toBe('prose');
});
