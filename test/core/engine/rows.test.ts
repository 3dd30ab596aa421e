import { expect, test } from 'vitest';
import { keyOf } from '../../../core/engine/records.ts';
import { startBot, tamper } from '../../support/bot.ts';
import { makeProject, moduleSkill, noteSkill, yamlSkill } from '../../support/project.ts';
import { onBothStores } from '../../support/stores.ts';

const LONG = 'maple '.repeat(1500).trim();

onBothStores('a record that is stored in parts', (storeEnv) => {
  async function setUp(registry = {}) {
    const bot = await startBot(makeProject(registry, noteSkill({ effect: 'write' })), await storeEnv());
    await bot.ask(`!note ${LONG}`, { id: 'r1' });
    const { store } = bot.core;
    const ids = Object.values(JSON.parse((await store.get(keyOf('r1'))).value).rows);
    const rows = () => Promise.all(ids.map(async (id) => (await store.get(`${keyOf('r1')}:${id}`))?.value));
    expect((await rows()).join()).toContain(LONG);
    return { bot, rows };
  }

  test('loses its content in every part when only its shape is kept', async () => {
    const { bot, rows } = await setUp({ trace: { content: 'shape' } });
    bot.clock.ahead = 3_600_000;
    await expect.poll(async () => (await bot.core.observe.record('r1')).redacted).toBeTruthy();
    expect((await rows()).join()).not.toContain('maple');
  });

  test('keeps its outcome when another part is missing', async () => {
    const { bot } = await setUp();
    await tamper(bot.core, 'r1', ({ rows }) => Object.assign(rows, { 'steps/run': 'gone' }));
    expect(await bot.status('r1')).toMatchObject({ status: 'done', data: `Noted ${LONG}` });
  });
});

test('a chain that fails does not wait for a branch that is queued behind a busy skill', async () => {
  const files = {
    ...noteSkill({ effect: 'write' }, { andThen: "await until('go');" }),
    ...moduleSkill(
      'fails',
      { effect: 'pure' },
      "async run() { await sleep(100); throw new SkillError('invalid', 'No.'); }",
    ),
    ...yamlSkill('both', {
      steps: [
        { id: 'a', skill: 'note', args: { text: 'chain' }, after: [] },
        { id: 'b', skill: 'fails', after: [] },
      ],
    }),
  };
  const project = makeProject({ limits: { per_skill: 1 } }, files);
  const bot = await startBot(project);
  const busy = [bot.ask('!note 1', { id: 'n1' }), bot.ask('!note 2', { id: 'n2' })];
  await expect.poll(() => project.lines('effects.txt')).toEqual(['1']);
  const failing = bot.ask('!both', { id: 'both' });
  const record = () => bot.core.observe.record('both');
  await expect.poll(async () => (await record())?.outcome?.status).toBe('failed');
  expect(await record()).toMatchObject({ inLine: false });
  project.write('go', '');
  await Promise.all([...busy, failing]);
});
