import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

export default defineConfig(({ mode }) => ({
  resolve: { alias: { skillbot: fileURLToPath(new URL('index.ts', import.meta.url)) } },
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/prerequisites.ts',
    // The tests mostly wait, on servers and on leases, so there can be more workers than cores.
    maxWorkers: 3,
    // No test patches a module, and loading them all anew for each file would take a quarter of the time.
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 30_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
    ...(mode === 'bench' && { include: ['test/bench/*.bench.ts'], maxWorkers: 1, testTimeout: 0 }),
  },
}));
