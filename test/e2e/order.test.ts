import { expect, test } from 'vitest';
import { startSlack } from '../stand-ins/slack.ts';
import { startBot } from '../support/bot.ts';
import { connect, postWith } from '../support/chat.ts';
import { makeProject, moduleSkill, noteSkill } from '../support/project.ts';
import { onBothStores } from '../support/stores.ts';

const open = { effect: 'write', allow: ['everyone'] };
const upTo = (count) => Array.from({ length: count }, (_, index) => index);

onBothStores('order and fairness', (storeEnv) => {
  test('messages of one thread that reach two bots at once never run side by side', async () => {
    const andThen = "await sleep(30); fs.appendFileSync(home('effects.txt'), text + '\\n');";
    const [project, env] = [makeProject({}, noteSkill(open, { andThen })), await storeEnv()];
    const bots = [await startBot(project, env), await startBot(project, env, { ahead: -500 })];
    const threads = upTo(20).map((n) => `t${n}`);
    await Promise.all(threads.flatMap((thread) => bots.map((bot, n) => bot.ask(`!note ${thread}-${n}`, { thread }))));
    for (const thread of threads) {
      const [a, b, c, d] = project.lines('effects.txt').filter((line) => line.startsWith(`${thread}-`));
      expect([b, d, a === c]).toEqual([a, c, false]);
    }
  });

  test('requests that wait for a busy skill run in the order in which they came', async () => {
    const project = makeProject({ limits: { per_skill: 1 } }, noteSkill(open, { andThen: "await until('go');" }));
    const bot = await startBot(project, await storeEnv());
    const asked = [];
    for (const n of upTo(30)) {
      asked.push(bot.ask(`!note n${n}`, { id: `r${n}` }));
      await expect.poll(async () => (await bot.core.observe.record(`r${n}`))?.steps.run).toBeDefined();
      if (n === 14) project.write('go', '');
    }
    await Promise.all(asked);
    expect(project.lines('effects.txt')).toEqual(upTo(30).map((n) => `n${n}`));
  });

  test('after the clock steps back, "cancel that" still means this thread', async () => {
    const bot = await startBot(makeProject({}, noteSkill()), await storeEnv());
    const other = await bot.ask('!note other', { thread: 'other' });
    bot.clock.ahead += 2000;
    const meant = await bot.ask('!note meant', { thread: 'here' });
    bot.clock.ahead -= 1000;
    await bot.ask('cancel that', { thread: 'here' });
    expect((await bot.status(meant.request_id)).status).toBe('cancelled');
    expect((await bot.status(other.request_id)).status).toBe('needs_approval');
  });

  test('a message that is said again while the first is held up has one effect', async () => {
    const chat = await startSlack('http');
    const { bot, project } = await connect(chat, { env: await storeEnv(), files: noteSkill(open) });
    const first = chat.compose('dev', '!note once', { at: Date.now() - 5000 });
    await chat.say('dev', '!note once');
    await postWith(chat, 'Noted once');
    await first.send(1);
    await postWith(chat, 'You sent this twice');
    await chat.say('dev', '!note once');
    await expect.poll(() => project.lines('effects.txt')).toEqual(['once', 'once']);
    await bot.idle('slack');
    expect(project.lines('effects.txt')).toHaveLength(2);
  });

  test('what is asked again after its answer is done again, whatever the clock does', async () => {
    const chat = await startSlack('http');
    const { bot, project } = await connect(chat, { env: await storeEnv(), files: noteSkill(open) });
    bot.clock.ahead = 300_000;
    await bot.ask('!help');
    bot.clock.ahead = 0;
    for (const count of [1, 2]) {
      await chat.say('dev', '!note x');
      await expect.poll(() => project.lines('effects.txt').length).toBe(count);
    }
  });

  test('a message whose answer was held up, and its repeat that was held up too, have one effect', async () => {
    const chat = await startSlack('http');
    const files = noteSkill(open, { andThen: "await until('go');" });
    const { bot, project } = await connect(chat, { env: await storeEnv(), files });
    await chat.say('dev', '!note once', { at: Date.now() - 9000 });
    await chat.compose('dev', '!note once', { at: Date.now() - 4000 }).send(1);
    project.write('go', '');
    await postWith(chat, 'You sent this twice');
    await bot.idle('slack');
    expect(project.lines('effects.txt')).toEqual(['once']);
  });

  test('a skill that posts the same words twice makes two posts', async () => {
    const chat = await startSlack('http');
    const body =
      "async run(_, { chat }) { for (const n of [1, 2]) await chat.post('slack:C2', ['tick']); return 'Sent'; }";
    const files = moduleSkill('ticks', { ...open, access: { channels: ['slack:C2'] } }, body);
    await connect(chat, { env: await storeEnv(), files });
    await chat.say('dev', '!ticks');
    await postWith(chat, 'Sent');
    expect(chat.posts.filter(({ text }) => text === 'tick')).toHaveLength(2);
  });

  test('news for the admins outlives an outage of the platform and a restart, and comes once', async () => {
    const chat = await startSlack('http');
    const { bot, launch } = await connect(chat, { env: await storeEnv() });
    chat.fail(/chat.postMessage/, { status: 429, headers: { 'retry-after': '60' } });
    await bot.core.notifyAdmins(['The disk is full']);
    await expect.poll(() => bot.logs.join()).toContain('will be retried');
    await bot.stop();
    const next = await launch({ ahead: 61_000 });
    await postWith(chat, 'The disk is full');
    await next.idle('slack');
    expect(chat.posts).toHaveLength(1);
  });

  test('a large result is written once, however long the next step runs', async () => {
    const files = {
      ...moduleSkill(
        'large',
        { effect: 'pure' },
        "run: () => ({ rows: Array(3000).fill('x'.repeat(100)) }), reply: () => 'Got it'",
      ),
      ...moduleSkill('slow', { effect: 'pure' }, "async run() { await until('go'); return 'Done'; }"),
      'skills/team/both/skill.yaml': {
        name: 'both',
        description: 'Both',
        steps: ['large', 'slow'].map((skill) => ({ id: skill, skill })),
      },
    };
    const project = makeProject({}, files);
    const { core, ask } = await startBot(project, { ...(await storeEnv()), SKILLBOT_LEASE: '1s' });
    const sizes = [];
    const commit = core.store.commit.bind(core.store);
    core.store.commit = (batch) => sizes.push(JSON.stringify(batch).length) && commit(batch);
    const asked = ask('!both');
    await expect.poll(() => sizes.length).toBeGreaterThan(8);
    project.write('go', '');
    expect((await asked).status).toBe('done');
    const written = sizes.reduce((sum, size) => sum + size);
    expect([written > 300_000, written < 450_000]).toEqual([true, true]);
  });
});
