// npm run bench -- statistics
import { expect, test } from 'vitest';
import { startBot } from '../support/bot.ts';
import { makeProject } from '../support/project.ts';
import { onBothStores } from '../support/stores.ts';
import { print } from './setup.ts';

const [REQUESTS, SKILLS, PERIOD_MS] = [100_000, 50, 30 * 86_400_000];

onBothStores('statistics', (storeEnv) => {
  test('over 30 days of 100,000 requests, beside as many before', async () => {
    const env = await storeEnv();
    const { core, ask, clock } = await startBot(makeProject(), env);
    const request = structuredClone(await core.observe.record((await ask('what is 1 + 1')).request_id));
    // Copies of one real record, tallied as a worker does it.
    for (let n = 0; n < 2 * REQUESTS; n++) {
      request.skill = request.steps.run.frozen.skill = `skill_${n % SKILLS}`;
      request.steps.run.ranMs = (n * 7919) % 5003;
      clock.ahead = -(n / REQUESTS) * PERIOD_MS;
      core.observe.count(request);
    }
    clock.ahead = 0;
    await core.observe.flush();
    const startedAt = performance.now();
    const { requests, skills } = await core.observe.statistics(PERIOD_MS);
    print({ store: env.REDIS_URL ? 'redis' : 'embedded', requests, ms: Math.round(performance.now() - startedAt) });
    expect([requests > 0.99 * REQUESTS, skills.length]).toEqual([true, SKILLS + 1]);
  });
});
