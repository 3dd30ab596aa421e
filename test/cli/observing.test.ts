import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { keyOf } from '../../core/engine/records.ts';
import { move, startModelFor } from '../stand-ins/model.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { runCommand, runJson, startBot } from '../support/bot.ts';
import { connect, postWith } from '../support/chat.ts';
import { makeProject, moduleSkill, noteSkill, restartSkill, yamlSkill } from '../support/project.ts';
import { onBothStores } from '../support/stores.ts';

const DAY = 86_400_000;
const says = (name, words, manifest) => moduleSkill(name, { effect: 'pure', ...manifest }, `run: () => ${words}`);

test('a trace has the routing, the version, validation, questions, states and tokens, by request and by thread', async () => {
  const model = await startModelFor({
    group: { group: 'team', reason: 'ops work' },
    skill: { skill: 'restart', reason: 'a bounce' },
    steps: [move('show', 'restart')],
    arguments: { service: 'api' },
  });
  const project = makeProject({}, restartSkill({ version: '1.2.0', keywords: ['bounce'] }));
  const bot = await startBot(project, model.env);
  const form = await bot.ask('bounce the api', { id: 'r1', thread: 't', user: 'dev' });
  await bot.answer(await bot.answer(form, 'prod', 'dev'), 'approve');
  await bot.ask('what is 1 + 1\n└─ forged', { thread: 't' });

  const { stdout } = await runCommand(project, ['trace', 'r1']);
  for (const part of [
    /^r1: done, \d+ ms of work, [1-9]\d* tokens/,
    /rules: restart: keyword bounce/,
    /recall: /,
    /model: restart/,
    /validation: env: is missing/,
    /terminal:dev at .*: prod/,
    /─ step1 restart 1\.2\.0\+\w{8} \[running → waiting → running → done/,
    /arguments: {"service":"api","env":"prod"}/,
    /approval by 1 of admin/,
    /terminal:local at .*: approve/,
    /reply: Restarted api in prod/,
  ]) {
    expect(stdout).toMatch(part);
  }
  const thread = (await runCommand(project, ['trace', '--thread', 't'])).stdout;
  expect(thread).toMatch(/^r1: done.*1 \+ 1 ⏎ └─ forged/s);
  expect((await runJson(project, ['trace', 'r2'])).code).toBe(2);
});

test('with content: shape, a trace never has the values, and the store loses them after a while', async () => {
  const bot = await startBot(makeProject({ trace: { content: 'shape' } }, noteSkill()));
  const form = await bot.ask('!note', { id: 'r1', thread: 't' });
  expect((await bot.answer(await bot.answer(form, 'maple'), 'approve')).text).toBe('Noted maple');
  const stored = async () => (await bot.core.store.get(keyOf('r1'))).value;
  const trace = await bot.core.observe.trace('r1');
  expect(trace).toMatchObject({ status: 'done', args: { text: 'string' } });
  expect(JSON.stringify(trace)).not.toContain('maple');
  bot.clock.ahead = 3_600_000;
  await expect.poll(stored).not.toContain('maple');
  expect((await bot.ask('do it again', { thread: 't' })).status).toBe('no_skill');
});

test('a replay shows what differs, causes no effect, and can be saved as a case', async () => {
  const chain = yamlSkill('chain', { steps: ['a', 'b'].map((text) => ({ id: text, skill: 'note', args: { text } })) });
  const project = makeProject(
    {},
    {
      ...noteSkill({ patterns: ['jot (?<text>.+)'] }),
      ...says('menu', "'Soup'", { patterns: ['lunch'], version: '1' }),
      ...chain,
    },
  );
  const bot = await startBot(project);
  await bot.answer(await bot.ask('jot milk', { id: 'effect' }), 'approve');
  await bot.answer(await bot.answer(await bot.ask('!chain', { id: 'steps' }), 'approve'), 'approve');
  await bot.ask('lunch', { id: 'pure' });
  await bot.stop();
  const audit = await runJson(project, ['audit']);
  const all = JSON.parse((await runCommand(project, ['replay', '--since', '1h', '--json'])).stdout);
  expect(all.map(({ request_id, differences }) => [request_id, differences])).toEqual(
    ['effect', 'steps', 'pure'].map((id) => [id, {}]),
  );

  const edits = {
    ...says('menu', "'Stew'", { patterns: ['lunch'], version: '2' }),
    ...noteSkill({ effect: 'write', priority: 1, patterns: ['jot m(?<text>.+)'] }, { name: 'memo' }),
  };
  for (const entry of Object.entries(edits)) project.write(...entry);
  expect((await runJson(project, ['replay', 'pure'])).differences).toMatchObject({
    version: { before: expect.stringMatching(/^1/), after: expect.stringMatching(/^2/) },
    result: { before: { data: 'Soup' }, after: { data: 'Stew' } },
  });
  expect((await runJson(project, ['replay', 'effect'])).differences).toMatchObject({
    route: { after: { skill: 'memo' } },
    args: { after: { text: 'ilk' } },
  });
  expect(project.lines('effects.txt')).toEqual(['milk', 'a', 'b']);
  expect(await runJson(project, ['audit'])).toEqual(audit);

  await runJson(project, ['replay', 'effect', '--save-case']);
  expect(readFileSync(`${project.home}/skills.learned.yaml`, 'utf8')).toMatch(/note:\s+cases:\s+- jot milk/);
});

onBothStores('statistics', (storeEnv) => {
  test('give each skill’s figures beside the period before, and point out what needs attention', async () => {
    const files = {
      ...says('menu', "'Soup'", { keywords: ['lunch'] }),
      ...says('order', "({ status: 'success', confidence: 0.8, data: 1 })", { description: 'Order lunch' }),
      ...moduleSkill('flaky', { effect: 'pure', breaker: false }, "run() { throw new Error('No'); }"),
    };
    const [project, env] = [makeProject({}, files), await storeEnv()];
    const bot = await startBot(project, env, { ahead: -10 * DAY });
    await bot.ask('!menu');
    bot.clock.ahead = 0;
    for (const text of ['lunch', 'lunch', 'lunch', '!flaky', 'zeppelin', 'get me lunch'])
      await bot.ask(text, { thread: 't' });
    await bot.answer(await bot.ask('not what I meant', { thread: 't' }), 'order');

    const figures = await bot.core.observe.statistics(7 * DAY);
    const of = (name) => figures.skills.find(({ skill }) => skill === name);
    expect(figures).toMatchObject({
      requests: 7,
      requests_before: 1,
      confused: [{ chosen: 'menu', meant: 'order', count: 1 }],
      unmatched: { messages: [{ text: 'zeppelin' }] },
    });
    expect(of('menu')).toMatchObject({ calls: 4, failure_rate: 0, choice_right: 0.75, before: { calls: 1 } });
    expect([of('flaky').failure_rate, of('order').confidence.p50]).toEqual([1, 0.8]);
    expect(figures.never_chosen).toContain('calculator');
    expect(figures.series.reduce((sum, { requests }) => sum + requests, 0)).toBe(7);
    expect((await runCommand(project, ['stats'], env)).stdout).toMatch(
      /menu +4 \(1\).*75%.*menu where order was meant/s,
    );
  });
});

test('the audit record can be filtered and exported, and no cell of it is a formula', async () => {
  const body =
    'input: z.object({ text: z.string() }), prepare: ({ text }) => ({ action: text, preview: text }), run() {}';
  const project = makeProject({}, moduleSkill('post', { allow: ['everyone'] }, body));
  const bot = await startBot(project);
  await bot.answer(await bot.ask('!post =SUM(A1)', { user: 'dev' }), 'approve');
  await bot.answer(await bot.ask('!post x', { user: 'ops' }), 'deny not today');
  await bot.ask('run uptime', { user: 'ops' });
  const audit = async (...args) => (await runCommand(project, ['audit', ...args])).stdout.trim();
  expect(await audit('--user', 'terminal:ops')).toMatch(/^.*deny \(not today\)\n.*refused.*shell_run.*$/);
  expect(await audit('--event', 'started', '--since', '1h', '--format', 'csv')).toMatch(
    /^at,event.*\r\n.*terminal:dev.*"'=SUM\(A1\)"$/,
  );
  expect(await audit('--until', '1h')).toBe('');
});

test('a channel is told neither what passed between steps nor the actions of another channel', async () => {
  const chat = await startSlack('http');
  const steps = [
    { id: 'a', skill: 'pay' },
    { id: 'b', skill: 'note', args: { text: '${steps.a.pay}' } },
  ];
  const files = {
    ...says('pay', "({ pay: 'ninety', more: 'hidden' })"),
    ...noteSkill({ effect: 'write' }),
    ...yamlSkill('sum', { steps, reply: 'Summed' }),
  };
  await connect(chat, { files });
  const thread = await chat.say('lead', '!sum');
  await postWith(chat, 'Summed');
  await chat.say('lead', 'why did you do that?', { thread });
  expect((await postWith(chat, '*Skill:* `sum`')).text).not.toContain('hidden');
  await chat.say('lead', 'what changed this week?', { channel: 'C2' });
  expect((await postWith(chat, 'elsewhere')).text).not.toContain('ninety');
});
