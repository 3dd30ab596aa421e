import { expect, inject, test } from 'vitest';
import { print } from '../bench/setup.ts';
import { startRedis } from '../support/stores.ts';
import { runFaults } from './run.ts';

const count = Number(process.env.FAULT_REQUESTS ?? 150);
const seed = Number(process.env.FAULT_SEED ?? 1);
const timeout = 300_000 + count * 500;

async function holds(redis) {
  const { breaches, figures } = await runFaults({ count, seed, redis });
  print(figures);
  expect(breaches).toEqual({
    twice: [],
    unapproved: [],
    unanswered: [],
    falselyDone: [],
    falselyFailed: [],
    crashes: [],
  });
  // The rest met a fault that let nothing happen, and their people were told so.
  expect(figures.effects).toBeGreaterThan(0.8 * figures.wanted);
}

test.skipIf(!inject('redis'))('three processes on Redis keep the promises', { timeout }, async () =>
  holds(await startRedis('--appendfsync', 'always')),
);

test('one process on the embedded store keeps them', { timeout }, () => holds());

test('with the ledger off, the counter sees effects twice', { timeout }, async () => {
  const env = { NODE_OPTIONS: `--import ${new URL('ledger-off.mjs', import.meta.url)}` };
  const { breaches } = await runFaults({ count: Math.min(count, 1000), seed, env, harmless: true });
  print({ twice: breaches.twice.length });
  expect(breaches.twice).not.toEqual([]);
});
