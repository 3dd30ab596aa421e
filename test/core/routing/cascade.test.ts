import { expect, test } from 'vitest';
import { move, startModel } from '../../stand-ins/model.ts';
import { startBot } from '../../support/bot.ts';
import { builtInsOnly, makeProject, moduleSkill } from '../../support/project.ts';

const skill = (name, manifest, group) =>
  moduleSkill(
    name,
    { effect: 'pure', ...manifest },
    `input: z.object({ service: z.string().optional() }), run: () => 'ran'`,
    group,
  );

async function setUp(skills, { answers, registry } = {}) {
  const model = await startModel(...(answers ?? []));
  const project = makeProject(
    { skills: builtInsOnly('help', 'calculator', 'file_read', 'http_request', 'shell_run'), ...registry },
    Object.assign({}, ...skills),
  );
  return { model, bot: await startBot(project, answers ? model.env : {}) };
}

test('an explicit call goes by name or by slash name, and a typo gets the nearest', async () => {
  const { bot } = await setUp([skill('service_restart', { slash: 'restart' })]);
  for (const text of ['/service_restart', '!Service_Restart', '/restart'])
    expect((await bot.ask(text)).skill).toBe('service_restart');
  expect(await bot.ask('/service_restrat')).toMatchObject({
    status: 'no_skill',
    text: expect.stringContaining('service_restart'),
  });
});

test('a pattern must match the whole message, and fills arguments', async () => {
  const { bot } = await setUp([skill('bounce', { patterns: ['kick (?<service>\\w+)'] })]);
  expect(await bot.ask('Kick api')).toMatchObject({ status: 'done', args: { service: 'api' } });
  expect((await bot.ask('never kick api again')).status).toBe('no_skill');
});

test('a keyword is a whole word, in any script', async () => {
  const { bot } = await setUp([skill('bounce', { keywords: ['kick', '重启'] })]);
  expect((await bot.ask('please KICK it')).status).toBe('done');
  expect((await bot.ask('请重启服务')).status).toBe('done');
  expect((await bot.ask('my sidekick')).status).toBe('no_skill');
});

test('a keyword alone never starts a skill with effects', async () => {
  const { bot } = await setUp([skill('wipe', { effect: 'write', keywords: ['wipe'] })]);
  expect(await bot.ask('wipe')).toMatchObject({ status: 'needs_choice', question: { options: ['wipe'] } });
  expect(await bot.ask('do not wipe anything')).toMatchObject({ text: 'Understood. I did not run “The wipe skill”.' });
  expect((await bot.answer(await bot.ask('wipe'), 'wipe')).status).toBe('done');
});

test('the higher priority wins, and a tie goes to the person', async () => {
  const { bot } = await setUp([
    skill('low', { keywords: ['one', 'two'] }),
    skill('high', { keywords: ['one'], priority: 1 }),
    skill('peer', { keywords: ['two'] }),
  ]);
  expect((await bot.ask('one')).skill).toBe('high');
  expect((await bot.ask('two')).question.options.slice(0, 2).toSorted()).toEqual(['low', 'peer']);
});

test.each([[undefined], [[{ group: 'team' }, { skill: 'restart' }]]])(
  'when conflicting skills both fit the person chooses, whatever the priority or the model says',
  async (answers) => {
    const skills = [
      skill('restart', { patterns: ['bounce api', 'kick api'], priority: 9 }),
      skill('redeploy', { keywords: ['bounce'], conflicts_with: ['restart'] }),
    ];
    const { bot } = await setUp(skills, { answers, registry: { routing: { always_ask_model: true } } });
    const asked = await bot.ask('bounce api');
    expect(asked).toMatchObject({
      status: 'needs_choice',
      question: { kind: 'choice', options: ['restart', 'redeploy'] },
    });
    expect((await bot.answer(asked, 'calculator')).notice).toContain('restart, redeploy');
    expect(await bot.answer(asked, 'redeploy')).toMatchObject({ status: 'done', skill: 'redeploy' });
    expect((await bot.ask('kick api')).skill).toBe('restart');
  },
);

test('recall decides alone when it is sure', async () => {
  const { bot } = await setUp([
    skill('oncall', { examples: ['who is on call tonight', 'who has the pager this week'] }),
  ]);
  expect(await bot.ask('so who is on call tonight')).toMatchObject({ status: 'done', skill: 'oncall' });
});

test('when nothing fits, only skills that are near and that the person may use are named', async () => {
  const { bot } = await setUp([
    skill('menu', { description: 'List the cake of the day in the canteen' }),
    skill('oven', { description: 'Bake a cake', allow: ['admin'] }),
  ]);
  const { status, text } = await bot.ask('what cake does the canteen bake', { user: 'dev' });
  expect([status, text]).toEqual([
    expect.stringMatching(/no_skill|needs_choice|done/),
    expect.stringContaining('cake of the day'),
  ]);
  expect(text).not.toContain('oven');
  expect((await bot.ask('why do zebras gallop')).text).toBe(
    'I have no skill for that. Say "help" to see what you may use.',
  );
});

test('the model chooses a group, then a skill in it, and only then sees a schema', async () => {
  const skills = [skill('restart', { when: 'it should be bounced' }, 'svc'), skill('status', {}, 'svc')];
  const answers = [
    { group: 'svc', reason: 'a' },
    { skill: 'restart', reason: 'b' },
    move('show', 'restart'),
    { service: 'api' },
  ];
  const { bot, model } = await setUp(skills, {
    answers,
    registry: { groups: { svc: { description: 'Act on services' } } },
  });
  expect(await bot.ask('give api a kick')).toMatchObject({ skill: 'restart', args: { service: 'api' } });
  const [group, choice, , fill] = model.calls;
  expect(group.prompt).toContain('svc: Act on services');
  expect(choice.schema.properties.skill.enum.toSorted()).toEqual(['none', 'restart', 'status']);
  expect(choice.prompt).toContain('it should be bounced');
  expect(Object.keys(fill.schema.properties)).toEqual(['service']);
});

test('the model can say none, and cannot name a skill that was not offered', async () => {
  const { bot } = await setUp([], { answers: [{ group: 'none' }, { group: 'root' }, { group: 'root' }] });
  expect((await bot.ask('sing a song')).status).toBe('no_skill');
  expect((await bot.ask('sing a song')).status).toBe('no_skill');
});

test('with the model down, rules still route', async () => {
  const { bot, model } = await setUp([], { answers: [], registry: { routing: { always_ask_model: true } } });
  expect((await bot.ask('what is 12 * 12')).text).toBe('12 * 12 = 144');
  expect(model.calls).not.toEqual([]);
});

test('a likely effect goes straight to a card, also where it needs no approval', async () => {
  for (const [manifest, registry] of [
    [{ effect: 'risky' }],
    [{ effect: 'write' }],
    [{ effect: 'risky' }, { skills: { bounce: { approval: false } } }],
  ]) {
    const { bot } = await setUp([skill('bounce', { examples: ['restart the web server'], ...manifest })], { registry });
    const card = await bot.ask('please restart the web server now');
    expect(card.status).toBe('needs_approval');
    expect((await bot.answer(card, 'approve')).text).toBe('ran');
    expect((await bot.ask("don't restart the web server")).status).toBe('no_skill');
  }
});

test('an example that gives no arguments leaves them to the model', async () => {
  const { bot } = await setUp([skill('disk', { examples: ['disk space on web-2'] })], {
    answers: [{ service: 'web-2' }],
  });
  expect((await bot.ask('disk space on web-2')).args).toEqual({ service: 'web-2' });
});
