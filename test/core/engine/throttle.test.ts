import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Throttle } from '../../../core/engine/throttle.ts';

/** Three steps come at once for one place. The last is too far back to wait for long. */
function burst(work) {
  const throttle = new Throttle(
    () => 1,
    async () => false,
  );
  return [0, 1, 2].map(async (n) => {
    const leave = await throttle.enter(
      'skill',
      { key: `r${n}`, path: '', receivedAt: n },
      new AbortController().signal,
    );
    if (leave) await work().finally(leave);
    return leave ? 'ran' : 'comes again';
  });
}

test('behind slow steps, one that is far back gives up its worker', async () => {
  expect(await burst(() => new Promise(() => {}))[2]).toBe('comes again');
});

test('behind quick steps it stays, also if the process is too busy to end them in time', async () => {
  const steps = burst(async () => {
    for (let answers = 0; answers < 2; answers++) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 120);
      await sleep(1);
    }
  });
  expect(await Promise.all(steps)).toEqual(['ran', 'ran', 'ran']);
});
