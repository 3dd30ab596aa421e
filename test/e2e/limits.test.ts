import { expect, test } from 'vitest';
import { startSlack } from '../stand-ins/slack.ts';
import { runJson, startBot } from '../support/bot.ts';
import { connect, postWith } from '../support/chat.ts';
import { makeProject, moduleSkill, noteSkill, yamlSkill } from '../support/project.ts';
import { onBothStores } from '../support/stores.ts';

const files = noteSkill({ effect: 'write', allow: ['everyone'] }, { andThen: "await until('go');" });
const count = (chat, text) => chat.posts.filter((post) => post.text.includes(text)).length;

onBothStores('limits', (storeEnv) => {
  async function setUp(limits) {
    const chat = await startSlack('http');
    const { project, bot, launch } = await connect(chat, { env: await storeEnv(), files, registry: { limits } });
    const flood = (name, length) => Promise.all(Array.from({ length }, (_, n) => chat.say(name, `!note ${name}${n}`)));
    return { chat, project, bot, launch, flood, effects: () => project.lines('effects.txt') };
  }

  test('a burst from one person is cut off at their limit, and they can still cancel', async () => {
    const { chat, flood, effects } = await setUp({ per_person: 3 });
    await flood('dev', 10);
    await expect.poll(() => [count(chat, 'You have 3 unfinished requests'), effects().length]).toEqual([7, 3]);
    await chat.say('ops', 'what is 12 * 12');
    await postWith(chat, '144');
    await chat.say('dev', 'cancel all');
    expect((await postWith(chat, 'Stopping')).text.match(/Stopping/g)).toHaveLength(3);
  });

  test('refusals that wait to be posted fill no queue, and a form can be answered at the limit', async () => {
    const { chat, project, flood, effects } = await setUp({ per_person: 1, queue: 3 });
    project.write('go', '');
    const thread = await chat.say('dev', '!note');
    await postWith(chat, 'Fill in');
    for (let n = 0; n < 5; n++) chat.fail(chat.postRoute, chat.rateLimit);
    await flood('dev', 5);
    await chat.say('ops', 'what is 12 * 12');
    await postWith(chat, '144');
    await chat.say('dev', 'text=typed', { thread });
    await expect.poll(effects).toEqual(['typed']);
  });

  test('a process that stops finishes what runs, and leaves what waits to the next', async () => {
    const { chat, project, bot, launch, flood, effects } = await setUp({ per_skill: 2 });
    await flood('dev', 4);
    await expect.poll(() => [effects().length, count(chat, 'Working on it')]).toEqual([2, 4]);
    const stopped = bot.stop();
    project.write('go', '');
    await stopped;
    expect([effects().length, count(chat, 'Noted')]).toEqual([2, 2]);
    await launch();
    await expect.poll(() => count(chat, 'Noted')).toBe(4);
  });

  test('a full queue turns new messages away until it has room', async () => {
    const { chat, project, bot, flood } = await setUp({ queue: 2 });
    await flood('dev', 2);
    await chat.say('ops', 'what is 12 * 12');
    await postWith(chat, 'I have 2 requests queued');
    project.write('go', '');
    await bot.idle('slack');
    await chat.say('ops', 'what is 12 * 12');
    await postWith(chat, '144');
  });

  test('a slow skill with more requests than there are workers holds up no other, and loses none', async () => {
    const { chat, project, flood, effects } = await setUp({ per_skill: 2 });
    await flood('dev', 18);
    await postWith(chat, 'Waiting for its turn');
    await chat.say('ops', 'what is 12 * 12');
    await postWith(chat, '144');
    await expect.poll(() => effects().length).toBe(2);
    project.write('go', '');
    await expect.poll(() => count(chat, 'Noted')).toBe(18);
    expect([effects().length, new Set(effects()).size]).toEqual([18, 18]);
  });

  test('a store from a newer version is refused, and left as it is', async () => {
    const [project, env] = [makeProject(), await storeEnv()];
    const { store } = (await startBot(project, env)).core;
    await store.commit([{ key: 'label', version: 1, value: '{"format":3}' }]);
    expect(await runJson(project, ['ask', 'help'], env)).toEqual({
      code: 2,
      error: expect.stringContaining('from a newer Skillbot'),
    });
    expect([(await store.get('label')).version, await store.range('requests')]).toEqual([2, []]);
  });
});

test('chains nest four deep, and no deeper', async () => {
  const links = [1, 2, 3, 4, 5].map((n) => yamlSkill(`link${n}`, { steps: [{ id: 'a', skill: `link${n - 1}` }] }));
  const bot = await startBot(
    makeProject({}, Object.assign(moduleSkill('link0', { effect: 'pure' }, "run: () => 'Bottom'"), ...links)),
  );
  expect((await bot.ask('!link4')).text).toBe('Bottom');
  expect(bot.core.catalog.problems).toEqual([expect.stringMatching(/link5.*nests more than 4 deep/)]);
});

test('an argument that nests without end is refused', async () => {
  const input = { type: 'object', required: ['list'], properties: { list: { type: 'object' } } };
  const bot = await startBot(makeProject({}, yamlSkill('take', { effect: 'pure', input, command: ['true'] })));
  const report = await bot.ask(`!take {"a":${'['.repeat(5000)}${']'.repeat(5000)}}`);
  expect([report.status, bot.logs.join()]).toEqual(['needs_input', '']);
});
