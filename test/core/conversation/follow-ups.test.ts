import { expect, test } from 'vitest';
import { move, startModelFor } from '../../stand-ins/model.ts';
import { startBot } from '../../support/bot.ts';
import { makeProject, moduleSkill, noteSkill, restartSkill } from '../../support/project.ts';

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
  expect(project.lines('effects.txt')).toEqual(['api prod']);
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
  const steps = [move('show', 'change-last'), move('show', 'restart')];
  const model = await startModelFor({ steps, arguments: { service: 'api', env: 'staging' } });
  const { say, bot } = await setUp(restartSkill({ keywords: ['restart'] }), model.env);
  const first = await say('restart api in prod');
  expect(await say('hmm, rather somewhere safer')).toMatchObject({
    status: 'needs_approval',
    args: { service: 'api', env: 'staging' },
  });
  expect((await bot.status(first.request_id)).status).toBe('cancelled');
  expect((await bot.ask('restart it')).question).toMatchObject({ kind: 'form', options: ['service', 'env'] });
});

test('an answer whose stream is cut short is not posted', async () => {
  const model = await startModelFor({ prose: () => ['Half of', null] });
  const { say } = await setUp({}, model.env);
  expect((await say('why are zebras striped?')).text).toContain('I have no skill');
  expect(model.calls.at(-1).name).toBe('prose');
});

test('the ways in which people cancel withdraw a card, and are never a form’s value', async () => {
  const { say, bot, project } = await setUp({ ...restartSkill(), ...noteSkill({ effect: 'write' }) });
  const phrases = [
    'wait, stop!',
    'stop it now',
    'actually, never mind',
    'nvm, don’t run it',
    'scratch that',
    'cancel that :pray:',
  ];
  for (const phrase of [...phrases, 'cancel the restart']) {
    const card = await say('restart api in prod.');
    await say(phrase);
    expect([phrase, (await bot.status(card.request_id)).status]).toEqual([phrase, 'cancelled']);
  }
  const both = [await say('restart api in prod'), await say('!note')];
  await say('oh, cancel both');
  for (const { request_id } of both) expect((await bot.status(request_id)).status).toBe('cancelled');
  expect(project.lines('effects.txt')).toEqual([]);
});

test('loose corrections count where they plainly fit, also after a message that was not understood', async () => {
  const { say } = await setUp(restartSkill());
  for (const phrase of [
    'no — I meant `worker-2`',
    'No, worker-2',
    'worker-2 not worker-1',
    'oops, wrong one - worker-2',
    'and worker-2 too',
  ]) {
    await say('restart worker-1 in prod');
    expect((await say('zeppelin')).text).toContain('last request is still open');
    expect([phrase, (await say(phrase)).args]).toEqual([phrase, { service: 'worker-2', env: 'prod' }]);
  }
  expect((await say('now lunch')).skill).toBeNull();
});

test('a correction that changes nothing repeats no effect, also after its form has expired', async () => {
  const flush = moduleSkill(
    'flush',
    { effect: 'write' },
    "run: () => fs.appendFileSync(home('effects.txt'), 'flushed\\n')",
  );
  const { say, bot, project } = await setUp({ ...restartSkill({ effect: 'write' }), ...flush });
  await say('!flush');
  expect((await say('no, I meant staging')).status).toBe('refused');
  await say('restart api in prod');
  const form = await say('no, I meant prod');
  bot.clock.ahead = 3_600_000;
  expect((await bot.status(form.request_id)).status).toBe('expired');
  expect((await say('ask again')).status).toBe('needs_input');
  expect(project.lines('effects.txt')).toEqual(['flushed', 'api prod']);
});

test('a fallback gets the arguments as they were edited', async () => {
  const failing = "input: z.object({ text: z.string() }), run() { throw new SkillError('unavailable', 'Down.'); }";
  const { say, bot, project } = await setUp({
    ...moduleSkill('page', { fallback: { unavailable: 'note' } }, failing),
    ...noteSkill({ effect: 'write' }),
  });
  const card = await say('!page prod');
  await bot.answer(card, 'text=staging');
  await bot.answer(await bot.status(card.request_id), 'approve');
  expect(project.lines('effects.txt')).toEqual(['staging']);
});
