import { describe, expect, test } from 'vitest';
import { move } from '../../stand-ins/model.ts';
import { startBot } from '../../support/bot.ts';
import { startTeam } from '../../support/loop.ts';
import { builtInsOnly, makeProject, moduleSkill, restartSkill } from '../../support/project.ts';

const asksFor =
  (skill) =>
  ({ prompt }) => ({ stance: prompt.includes(`Action: ${skill}`) ? 'request' : 'other' });
const prod = (service) => ({ service, env: 'prod' });

test.each([
  'restart api in prod',
  'restart api and web in staging',
  'restart web',
  "don't restart api in prod",
  'show OPS-7',
])('“%s” is explained whole, and needs no model', async (text) => {
  const { bot, calls } = await startTeam({});
  await bot.ask(text);
  expect(calls()).toEqual([]);
});

describe('steps', () => {
  const two = {
    steps: move('show', ['service_restart', 'the api'], ['service_restart', 'the worker']),
    arguments: () => ({ service_restart: [prod('api'), prod('worker')] }),
  };
  const TWO = 'restart api in prod, likewise its sibling worker';

  test('effects whose arguments are known share one card, and are reported by what ran', async () => {
    const { bot, effects } = await startTeam({ ...two, arguments: two.arguments() });
    const card = await bot.ask(TWO);
    expect([card.text, effects()]).toEqual([expect.stringMatching(/these 2 steps.*api.*worker/s), []]);
    const { request_id, text } = await bot.answer(card, 'approve');
    expect([text, effects()]).toEqual([
      'restart api prod\nrestart worker prod',
      ['restart api prod', 'restart worker prod'],
    ]);
    expect((await bot.core.observe.record(request_id)).board.steps.map(({ label }) => label)).toEqual([
      'restart a service (api, prod)',
      'restart a service (worker, prod)',
    ]);
  });

  test.each([
    [{ steps: 1 }, 'the limit is 1'],
    [{ tokens: 50 }, 'limit of 50 tokens'],
    [{ time: '1ms' }, 'limit of 1ms'],
  ])('they keep to the limit %o', async (limits, words) => {
    const { bot, effects } = await startTeam({ ...two, arguments: two.arguments() }, { registry: { limits } });
    expect([(await bot.ask(TWO)).text, effects()]).toEqual([expect.stringContaining(words), []]);
  });

  test('a look-up gives the next step its value, and the card says so', async () => {
    const { bot, effects, calls } = await startTeam({
      steps: [move('continue', 'service_status'), move('show', 'service_deploy')],
      arguments: { service_status: { service: 'web' }, service_deploy: { ...prod('web'), version: '1.9.0' } },
    });
    const card = await bot.ask('deploy web to prod, whichever version it has now');
    expect(card.text).toContain('From the result of service_status: version “1.9.0”.');
    const before = calls().length;
    expect((await bot.answer(card, 'approve')).text).toMatch(/Version: 1.9.0.*deploy web prod 1.9.0$/s);
    expect([effects(), calls().length]).toEqual([['deploy web prod 1.9.0'], before]);
  });

  test('a failed read and a rejected argument go back to the model, and a failed effect ends the work', async () => {
    const { bot, reads, calls } = await startTeam({
      steps: [
        move('show', 'ticket_get'),
        move('show', ['other-skill', 'search the wiki for leave']),
        move('show', 'note_add'),
        move('show', 'note_add', ['other-skill', 'show the payroll']),
      ],
      arguments: {
        ticket_get: { id: 'OPS-9' },
        wiki_search: { query: 'OPS-9' },
        note_add: [{ text: 'invalid' }, { text: 'stuck' }],
      },
      skill: { skill: 'note_add' },
    });
    expect(await bot.ask('dig up OPS-9 somehow')).toMatchObject({
      status: 'partial',
      text: expect.stringMatching(/No such ticket.*A page$/s),
    });
    expect(calls('steps').at(-1).prompt).toContain('No such ticket');
    const second = await bot.answer(await bot.ask('scribble a note about my doings'), 'approve');
    expect(calls('steps').at(-1).prompt).toContain('Use other words');
    expect(await bot.answer(second, 'approve')).toMatchObject({
      status: 'failed',
      text: expect.stringMatching(/Locked.*step after that did not run/s),
    });
    expect(reads()).toEqual(['ticket_get OPS-9', 'wiki_search OPS-9']);
  });

  test('a read that policy refuses is not tried in another way', async () => {
    const extra = moduleSkill(
      'vault',
      { effect: 'read', keywords: ['vault'] },
      "run() { throw new SkillError('refused', 'Not that.'); }",
    );
    const { bot, calls } = await startTeam({ steps: move('continue', 'vault') }, { extra });
    expect([(await bot.ask('pry the vault loose')).text, calls('steps').length]).toEqual(['Not that.', 1]);
  });

  test('steps that were dropped after a failure are named', async () => {
    const steps = [move('show', 'ticket_get', 'service_restart'), move('cannot')];
    const { bot } = await startTeam({ steps, arguments: { ticket_get: { id: 'OPS-9' } } });
    expect((await bot.ask('dig up ticket OPS-9 and then restart the wedged api in prod')).text).toMatch(
      /No such ticket.*I did not get to service_restart\./s,
    );
  });

  test('a form in a later step does not change the way that the loop took', async () => {
    const { bot, effects } = await startTeam({
      steps: [move('continue', 'service_restart'), move('show', 'service_deploy'), move('cannot')],
      stance: asksFor('service_'),
      arguments: { service_deploy: prod('web') },
    });
    const form = await bot.answer(
      await bot.ask('restart api in prod for Frankfurt, pushing web afterwards'),
      'approve',
    );
    await bot.answer(await bot.answer(form, 'version=1.2.3 env=staging service=web'), 'approve');
    expect(effects()).toEqual(['restart api prod', 'deploy web staging 1.2.3']);
  });

  test('nobody is asked to complete a read that only the model wants', async () => {
    const { bot } = await startTeam({ steps: move('show', 'service_logs', ['other-skill', 'show OPS-1']) });
    expect((await bot.ask('show the noisy api logs')).text).toBe(
      'logs api prod\nI did not run ticket_get, which the model proposed, for lack of its id.',
    );
  });

  test('a pattern does not take the words of the other steps, and a step that ran after all is not called undone', async () => {
    const { bot, reads } = await startTeam(
      {
        steps: [
          move('continue', 'wiki_search', ['other-skill', 'show OPS-1']),
          move('show', ['other-skill', 'show OPS-1']),
        ],
        arguments: { wiki_search: { query: 'leave' }, ticket_get: [{}, { id: 'OPS-1' }] },
      },
      {
        registry: { skills: { ...builtInsOnly(), wiki_search: { patterns: ['wiki (?<query>.+)'] } } },
        extra: { 'OPS-1': 'Fine.' },
      },
    );
    await bot.ask('!note_add see OPS-1', { thread: 't' });
    expect((await bot.ask('wiki leave, then fetch our matter', { thread: 't' })).text).not.toContain('did not run');
    expect(reads()).toEqual(['wiki_search leave', 'ticket_get OPS-1']);
  });

  test('a model that gives up costs no form that the reading would have shown', async () => {
    const { bot } = await startTeam({ steps: move('cannot'), skill: { skill: 'service_restart' } });
    expect((await bot.ask('restart the wedged api')).question.options).toEqual(['env']);
  });

  test('a model that goes round in circles repeats nothing', async () => {
    const { bot, effects, reads } = await startTeam({
      steps: move('continue', 'service_status', 'service_restart'),
      arguments: { service_status: { service: 'api' }, service_restart: prod('api') },
    });
    expect((await bot.answer(await bot.ask('restart the wedged api in prod'), 'approve')).status).toBe('done');
    expect([effects(), reads()]).toEqual([['restart api prod'], ['service_status api', 'service_status api']]);
  });

  test('nor does one that rewords its effect', async () => {
    const { bot, effects } = await startTeam({
      skill: { skill: 'note_add' },
      steps: move('continue', 'note_add', 'note_add'),
      arguments: {
        note_add: ['the roof leaks in the hall', 'the door sticks in the yard', 'the hall has a leaking roof'].map(
          (text) => ({ text }),
        ),
      },
    });
    const second = await bot.answer(await bot.ask('scribble a note about my two troubles'), 'approve');
    expect([(await bot.answer(second, 'approve')).text, effects().length]).toEqual([
      expect.stringContaining('a second time'),
      2,
    ]);
  });

  test('a skill that is not listed is found by its task', async () => {
    const { bot, reads } = await startTeam({ steps: [move('show', ['other-skill', 'show the payroll'])] });
    await bot.ask('who gets what around here');
    expect(reads()).toEqual(['payroll_get']);
  });
});

describe('conditions', () => {
  const script = (service, ...condition) => ({
    // It goes straight for the effect, and has to be sent to look first.
    steps: [move('show', 'service_restart'), move('continue', 'service_status')],
    arguments: { service_status: { service }, service_restart: prod(service) },
    condition,
  });

  test.each([
    ['true', 'needs_approval', 'The model found that “if worker is unhealthy” holds.'],
    ['false', 'done', 'does not hold, so I did not run service_restart.'],
    ['unknown', 'done', 'I cannot check “if worker is unhealthy”'],
  ])('one that is %s by what was read', async (verdict, status, words) => {
    const { bot, calls, effects } = await startTeam(script('worker', { verdict }));
    expect(await bot.ask('if worker is unhealthy, restart it in prod')).toMatchObject({
      status,
      text: expect.stringContaining(words),
    });
    expect([calls('condition')[0].prompt, effects()]).toEqual([expect.stringContaining('Healthy: no'), []]);
  });

  test('with nothing to read, the model is not asked to judge', async () => {
    const { bot, calls } = await startTeam({
      ...script('api', { verdict: 'true' }),
      steps: [move('show', 'service_restart'), move('cannot')],
    });
    expect((await bot.ask('restart api in prod if it snows')).text).toContain('I cannot check “if it snows”');
    expect(calls('condition')).toEqual([]);
  });

  test('one is kept beside a negation', async () => {
    const { bot } = await startTeam({
      ...script('api', { verdict: 'false' }),
      stance: asksFor('service_restart'),
      steps: [move('continue', 'service_status'), move('show', 'service_restart')],
    });
    expect((await bot.ask("don't restart web. if api is flaky, restart api in prod")).text).toContain('does not hold');
  });

  test.each([
    ['if it has fewer than 10 replicas', 6, 'needs_approval'],
    ['if it has more than 10 replicas', 6, 'done'],
    ['if it has at most $10 left', 6, 'needs_approval'],
    ['unless it has fewer than 10 replicas', 6, 'done'],
    ['if it has fewer than 10 replicas', 4, 'done'],
  ])('code compares the numbers where they are plain and true: %s, by %i', async (condition, value, status) => {
    const { bot } = await startTeam(script('api', { test: { value, sign: '<', limit: 10 }, verdict: 'false' }));
    expect((await bot.ask(`${condition}, restart api in prod`)).status).toBe(status);
  });
});

describe('a model that agrees to anything', () => {
  const eager = (skill, args) => ({
    steps: move('show', skill),
    arguments: { [skill]: args },
    word: ({ schema }) => ({ word: schema.properties.word.enum[1] }),
  });

  test.each(["don't restart api in prod, I'm poking at it", 'never restart the fragile api in prod'])(
    'drops no negation: %s',
    async (text) => {
      const { bot } = await startTeam(eager('service_restart', prod('api')));
      expect((await bot.ask(text)).text).toBe('Understood. I did not run “restart a service”.');
    },
  );

  test.each([
    ['restart the mailer in prod', 'service_restart', prod('worker'), ['service']],
    ['restart the wedged api', 'service_restart', prod('api'), ['env']],
    ['deploy the shiny web to prod', 'service_deploy', { ...prod('web'), version: '1.2.3' }, ['version']],
  ])('invents no value: %s', async (text, skill, args, options) => {
    const { bot } = await startTeam(eager(skill, args));
    expect((await bot.ask(text)).question).toMatchObject({ kind: 'form', options });
  });

  test.each(['I already restarted api in prod', 'what if we restarted api in prod?'])(
    'cannot overrule the reading of “%s”',
    async (text) => {
      const { bot } = await startTeam(eager('service_restart', prod('api')));
      expect((await bot.ask(text)).text).toContain('did not run “restart a service”');
    },
  );

  test('replaces no value of the person’s by a default, or by one from a result', async () => {
    const { bot, reads } = await startTeam(
      {
        steps: [move('continue', 'ticket_get'), move('show', 'service_logs')],
        arguments: { ticket_get: { id: 'OPS-1' }, service_logs: prod('web') },
      },
      { extra: { 'OPS-1': 'See the web logs.' } },
    );
    expect((await bot.ask('dig up OPS-1, likewise the wonky api logs in staging')).text).toContain('logs api staging');
    expect(reads()).toEqual(['ticket_get OPS-1']);
  });

  test('leaves dates and units to code', async () => {
    const { bot } = await startTeam(eager('note_add', { text: 'paint the shed', day: '2020-05-05', minutes: 2 }));
    const { args } = await bot.ask('add a quirky note for 2031-04-02, 2 hours: paint the shed');
    expect(args).toEqual({ text: 'paint the shed', day: '2031-04-02', minutes: 120 });
  });

  test('adds no effect that the words do not mention', async () => {
    const { bot, effects } = await startTeam({
      steps: [move('show', 'service_logs', 'service_restart')],
      arguments: { service_restart: prod('api') },
    });
    expect([await bot.ask('show the noisy api logs in prod'), effects()]).toMatchObject([
      { status: 'done', text: expect.stringMatching(/^logs api prod\nI did not run service_restart/) },
      [],
    ]);
  });
});

describe('a capable model', () => {
  test('may take a word for a listed value, on a card that says so', async () => {
    const { bot } = await startTeam({
      steps: move('show', 'service_restart'),
      arguments: { service_restart: { service: 'api', env: 'staging' } },
      word: ({ prompt }) => ({ word: prompt.includes('"staging"') ? 'rehearsal' : '(none)' }),
    });
    expect((await bot.ask('restart the rehearsal api')).text).toContain(
      'The model took “rehearsal” to mean env “staging”.',
    );
  });

  test('overrules the reading if it holds to its choice, and gives way if it does not', async () => {
    const skill = [{ skill: 'service_status' }, { skill: 'service_logs' }];
    const { bot } = await startTeam({
      steps: move('show', 'service_status'),
      arguments: { service_status: { service: 'api' } },
      skill,
    });
    expect((await bot.ask('show the api logs, or rather its pulse')).skill).toBe('service_status');
    expect((await bot.ask('show the api logs, warts included')).skill).toBe('service_logs');
  });

  test('tells news from a request', async () => {
    const stance = ['report', 'request', 'other'].map((each) => ({ stance: each }));
    const { bot } = await startTeam({ steps: move('show', 'service_restart'), stance });
    expect((await bot.ask('I already restarted api in prod')).text).toContain('sounds like a report');
    expect((await bot.ask('we wanted api restarted in prod')).status).toBe('needs_approval');
  });
});

describe('answers', () => {
  const ask = async (ticket, prose) => {
    const { bot, calls } = await startTeam(
      { steps: move('answer', 'ticket_get'), prose },
      { extra: { 'OPS-1': ticket } },
    );
    return { calls, ...(await bot.ask('who is blamed in ticket OPS-1?')) };
  };

  test('are marked as the model’s, with the result at hand', async () => {
    const { text, calls } = await ask('Ada broke it.', 'Ada is.');
    expect(text).toBe('Ada is.\nThat is the model’s answer, from “ticket get (OPS-1)”.\nAda broke it.');
    expect(calls('prose')[0].prompt).toContain('Ada broke it.');
  });

  test('have a long result beside them as a file', async () => {
    expect((await ask('Ada broke it.\n'.repeat(30), 'Ada is.')).text).toMatch(/OPS-1\)”\.\n\[ticket_get.txt\]$/);
  });

  test('say so if the model could read only the start', async () => {
    expect((await ask('Ada broke it.\n'.repeat(9000), 'Ada is.')).text).toContain('of which it saw only a part');
  });

  test.each(['I have fixed it.', 'Ich habe den Dienst neu gestartet.', '我已重启服务。'])(
    'give way to the result if they claim an action: %s',
    async (claim) => expect((await ask('Ada broke it.', claim)).text).toBe('Ada broke it.'),
  );
});

test('with no model, clauses that are each spelt out make a plan, which policy can refuse before any card', async () => {
  const project = makeProject({}, restartSkill());
  const bot = await startBot(project);
  expect((await bot.ask('restart api in prod, then restart database in prod')).status).toBe('refused');
  await bot.answer(await bot.ask('restart api in staging, then restart api in prod'), 'approve');
  expect(project.lines('effects.txt')).toEqual(['api staging', 'api prod']);
});
