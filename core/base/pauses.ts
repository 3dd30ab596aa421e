import { setImmediate } from 'node:timers/promises';

const MAX_BUSY_MS = 10;

/** Gives a function to await in a long loop, which lets messages be acknowledged meanwhile. */
export function pauses(): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < MAX_BUSY_MS) return;
    await setImmediate();
    since = performance.now();
  };
}
