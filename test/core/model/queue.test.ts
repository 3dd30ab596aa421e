import { pino } from 'pino';
import { expect, test } from 'vitest';
import { queued } from '../../../core/model/queue.ts';
import { move, startModel } from '../../stand-ins/model.ts';
import { startBot } from '../../support/bot.ts';
import { builtInsOnly, makeProject } from '../../support/project.ts';
import { onBothStores } from '../../support/stores.ts';

onBothStores('the model queue', (storeEnv) => {
  /** Two processes' queues in front of one model, whose calls end when the test says. */
  async function setUp(settings) {
    const [project, env] = [makeProject(), await storeEnv()];
    const stores = [(await startBot(project, env)).core.store, (await startBot(project, env)).core.store];
    const started = [];
    const complete = ({ name }) => new Promise((resolve) => started.push({ name, end: () => resolve({ text: name }) }));
    const models = stores.map((store) =>
      queued({ complete }, store, { maxWaitMs: 30_000, ...settings }, pino({ level: 'silent' })),
    );
    const tickets = async () => JSON.parse((await stores[0].get('model-queue'))?.value ?? '[]').length;
    async function call(name, priority = 'reply') {
      const before = await tickets();
      const answer = models[before % 2].complete({ name, priority });
      await expect.poll(tickets).toBe(before + 1);
      return { answer };
    }
    return { started, call, models, store: stores[0] };
  }

  test('holds processes to one limit, and lets the most urgent call go first', async () => {
    const { started, call } = await setUp({ concurrency: 2 });
    const calls = [];
    for (const [name, priority] of [
      ['a'],
      ['b'],
      ['idle', 'background'],
      ['part', 'subtask'],
      ['person 1'],
      ['person 2'],
    ]) {
      calls.push(await call(name, priority));
    }
    for (let ended = 0; ended < 6; ended++) {
      await expect.poll(() => started.length).toBe(Math.min(ended + 2, 6));
      started[ended].end();
    }
    await Promise.all(calls.map(({ answer }) => answer));
    expect(started.map(({ name }) => name)).toEqual(['a', 'b', 'person 1', 'person 2', 'part', 'idle']);
  });

  test('turns a call away when it has waited too long', async () => {
    const { started, call, models } = await setUp({ concurrency: 1, maxWaitMs: 100 });
    const { answer } = await call('a');
    expect(await models[1].complete({ name: 'late', priority: 'reply' })).toBeUndefined();
    expect(started).toHaveLength(1);
    started[0].end();
    await answer;
  });

  test('turns a call away when the line is full, but not for the places of dead processes', async () => {
    const { started, models, store } = await setUp({ concurrency: 1, maxWaitMs: 600_000 });
    async function crowd(until) {
      const tickets = Array.from({ length: 17 }, (_, id) => ({ id: `${id}`, rank: 0, running: id === 0, until }));
      const version = (await store.get('model-queue'))?.version ?? 0;
      await store.commit([{ key: 'model-queue', version, value: JSON.stringify(tickets) }]);
    }
    await crowd(Date.now() + 600_000);
    expect(await models[0].complete({ name: 'crowded', priority: 'reply' })).toBeUndefined();
    await crowd(Date.now() - 1);
    const answer = models[0].complete({ name: 'next', priority: 'reply' });
    await expect.poll(() => started.length).toBe(1);
    started[0].end();
    expect(await answer).toEqual({ text: 'next' });
  });
});

test('a call that times out is tried again', async () => {
  const model = await startModel(() => ({ group: 'general', ...move('show', 'help') }));
  model.fail(/POST/, 'hang');
  const bot = await startBot(
    makeProject({ model: { timeout: '6s' }, skills: builtInsOnly('help', 'calculator') }),
    model.env,
  );
  expect((await bot.ask('sing a song')).skill).toBe('help');
  expect(model.calls.filter(({ name }) => name === 'group')).toHaveLength(2);
});

test('a model that keeps failing is left alone', async () => {
  const model = await startModel();
  const bot = await startBot(makeProject(), model.env);
  for (let count = 0; count < 5; count++) expect((await bot.ask('sing a song')).status).toBe('no_skill');
  expect(model.calls).toHaveLength(6);
});
