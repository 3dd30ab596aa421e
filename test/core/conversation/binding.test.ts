import { expect, test } from 'vitest';
import { move, startModelFor } from '../../stand-ins/model.ts';
import { startBot } from '../../support/bot.ts';
import { makeProject, moduleSkill } from '../../support/project.ts';

const files = {
  ...moduleSkill(
    'deploy',
    {
      effect: 'pure',
      keywords: ['ship'],
      examples: [{ text: 'push the api out', args: { service: 'api', env: 'prod' } }],
    },
    `input: z.object({ service: z.string(), env: z.enum(['staging', 'prod']), limit: z.int().optional(),
       dryRun: z.boolean().optional(), owner: z.email().optional() }),
     run: (args) => args`,
  ),
  'skills/team/deploy/instructions.md': 'Services are lower case.',
};

async function setUp(...answers) {
  const left = [...answers];
  const model = await startModelFor({ steps: move('show', 'deploy'), arguments: () => left.shift() ?? '' });
  const fills = () => model.calls.filter(({ name }) => name === 'arguments');
  return { model, fills, bot: await startBot(makeProject({}, files), answers.length > 0 ? model.env : {}) };
}

test('asks for what is missing or wrong, and takes pairs or a bare value', async () => {
  const { bot } = await setUp();
  const first = await bot.ask('ship it');
  expect(first).toMatchObject({
    status: 'needs_input',
    skill: 'deploy',
    question: { kind: 'form', options: ['service', 'env'] },
  });
  expect((await bot.answer(first, 'service=x', 'other')).notice).toContain('Only terminal:local');
  const second = await bot.answer(first, 'service=the api env=moon');
  expect(second).toMatchObject({
    question: { options: ['env'] },
    text: expect.stringContaining('one of staging, prod'),
  });
  expect((await bot.answer(second, 'Prod')).data).toEqual({ service: 'the api', env: 'prod' });
});

test('takes the person’s next message in the thread as the answer', async () => {
  const { bot } = await setUp();
  const asked = await bot.ask('!deploy api', { thread: 't' });
  expect((await bot.ask('banana', { thread: 't', user: 'other' })).status).toBe('no_skill');
  expect((await bot.ask('banana', { thread: 'elsewhere' })).status).toBe('no_skill');
  expect(await bot.ask('staging', { thread: 't' })).toMatchObject({
    request_id: asked.request_id,
    data: { env: 'staging' },
  });
});

test('once the person has moved on, only a pair answers the form', async () => {
  const { bot } = await setUp();
  await bot.ask('!deploy api', { thread: 't' });
  expect((await bot.ask('what is 1 + 1', { thread: 't' })).text).toBe('1 + 1 = 2');
  expect((await bot.ask('banana', { thread: 't' })).status).toBe('no_skill');
  expect((await bot.ask('env=prod', { thread: 't' })).data).toEqual({ service: 'api', env: 'prod' });
});

test('rejects an undeclared argument', async () => {
  const { bot } = await setUp();
  expect(await bot.ask('!deploy service=api env=prod force=1')).toMatchObject({
    status: 'refused',
    text: expect.stringContaining('no argument force'),
  });
});

test('an example word for word brings its arguments, with no model call', async () => {
  const { bot, model } = await setUp({});
  expect((await bot.ask('Push the api out!')).data).toEqual({ service: 'api', env: 'prod' });
  expect(model.calls).toEqual([]);
});

test('the model sees one skill, its instructions and no patterns, and its strings are converted', async () => {
  const { bot, fills } = await setUp({ service: 'api', env: 'prod', limit: '5', dryRun: null, owner: null });
  expect((await bot.ask('ship api to prod with a cap of five')).data).toEqual({
    service: 'api',
    env: 'prod',
    limit: 5,
  });
  expect(fills()[0].prompt).toContain('Services are lower case.');
  expect(fills()[0].prompt).not.toContain('calculator');
  expect(JSON.stringify(fills()[0].schema)).not.toContain('pattern');
});

test('the model gets one chance to correct itself', async () => {
  const { bot, fills } = await setUp({ service: 'api', env: 'production' }, { service: 'api', env: 'prod' });
  expect((await bot.ask('ship api to production')).status).toBe('done');
  expect(fills()[1].messages.at(-1).content).toContain('env:');
});

test('what the model still gets wrong or leaves out is asked for', async () => {
  const wrong = { service: 'api', env: 'moon', limit: 'many', owner: 'not-an-address' };
  const { bot, fills } = await setUp(wrong, wrong, wrong);
  const asked = await bot.ask('ship api');
  expect(asked.question.options).toEqual(['env']);
  expect((await bot.answer(asked, 'prod')).data).toEqual({ service: 'api', env: 'prod' });
  expect(fills()).toHaveLength(2);
});

test.each([
  '<think>maybe {x}</think>{"service":"api","env":"prod"}',
  'Sure:\n```json\n{"service":"api","env":"prod"}\n```',
])('finds the JSON in %j', async (answer) => {
  const { bot, fills } = await setUp(answer);
  expect([(await bot.ask('ship api to production')).status, fills().length]).toEqual(['done', 1]);
});

test('broken JSON gets one repair, and is never shown', async () => {
  const { bot, fills } = await setUp('{"service": ', '{oops');
  expect(await bot.ask('ship api')).toMatchObject({ status: 'needs_input', text: expect.not.stringContaining('{') });
  expect(fills()).toHaveLength(2);
});

test('refuses a message past the limit', async () => {
  const { bot } = await setUp();
  expect(await bot.ask('x'.repeat(12_001))).toMatchObject({
    status: 'refused',
    text: expect.stringContaining('12000'),
  });
});
