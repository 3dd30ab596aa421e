import { expect, inject, test } from 'vitest';
import { print } from '../bench/setup.ts';
import { startRedis } from '../support/stores.ts';
import { isCard } from './person.ts';
import { runFaults, sampleScripts } from './run.ts';

const count = Number(process.env.FAULT_REQUESTS ?? 150);
const seed = Number(process.env.FAULT_SEED ?? 1);
const timeout = 300_000 + count * 500;

const NONE = { twice: [], unapproved: [], unanswered: [], falselyDone: [], falselyFailed: [], crashes: [] };

async function holds(redis) {
  const { breaches, figures } = await runFaults({
    scripts: sampleScripts(count, seed),
    seed,
    redis,
    fromReleased: inject('released'),
  });
  print({ seed, redis: Boolean(redis), ...figures });
  expect(breaches).toEqual(NONE);
  // The rest met a fault that let nothing happen, and their people were told so.
  expect(figures.effects).toBeGreaterThan(0.8 * figures.wanted);
  expect(Object.values(figures.byKind)).not.toContain(0);
}

test.skipIf(!inject('redis'))('three processes on Redis keep the promises', { timeout }, async () =>
  holds(await startRedis('--appendfsync', 'always')),
);

test('one process on the embedded store keeps them', { timeout }, () => holds());

test('with the ledger off, the counter sees effects twice', { timeout }, async () => {
  const env = { NODE_OPTIONS: `--import ${new URL('ledger-off.mjs', import.meta.url)}` };
  const { breaches } = await runFaults({
    scripts: sampleScripts(Math.min(count, 1000), seed),
    seed,
    env,
    harmless: true,
  });
  print({ twice: breaches.twice.length });
  expect(breaches.twice).not.toEqual([]);
});

const onBoth = (...scripts) =>
  scripts.flatMap((script) =>
    ['slack', 'discord'].map((platform) => ({ platform, who: 'lead', decision: 'Approve', ...script })),
  );

test('with approval waived or open to anyone, the counter sees effects without approval', async () => {
  const scripts = onBoth(
    { kind: 'risky' },
    // The approver sees this card and means to approve it, but never gets to press.
    { kind: 'mail', meddled: true, hesitationMs: Number.POSITIVE_INFINITY },
    { kind: 'mail' },
    { kind: 'mail', decision: 'Deny' },
    { kind: 'write' },
  );
  const approvals = { charge: false, email_send: { by: ['everyone'] } };
  const { breaches } = await runFaults({ scripts, approvals, harmless: true });
  expect(breaches).toEqual({ ...NONE, unapproved: [0, 1, 2, 3] });
});

test('with the answers in one channel swallowed, the counter sees requests unanswered', async () => {
  const scripts = onBoth(
    { kind: 'write', elsewhere: true },
    { kind: 'risky', elsewhere: true },
    { kind: 'write' },
    { kind: 'risky' },
  );
  function tamper({ posts, otherChannel }, requests) {
    const show = posts.push.bind(posts);
    posts.push = (post) => {
      if (post.channel !== otherChannel || isCard(post)) return show(post);
      // Only this person's patience is cut short, so that a slow machine makes no other request look unanswered.
      requests.find(({ messageId }) => messageId === post.replyTo).deadline = Date.now() + 500;
    };
  }
  const { breaches } = await runFaults({ scripts, tamper, harmless: true });
  expect(breaches).toMatchObject({ ...NONE, unanswered: [{ n: 0 }, { n: 1 }, { n: 2 }, { n: 3 }] });
});
