import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { describe, inject, onTestFinished } from 'vitest';
import { freePort } from '../stand-ins/loopback.ts';
import { tempFolder } from './project.ts';

/** A real Redis of this test's own. It can be killed and started again on the same port and data. */
export async function startRedis(...options) {
  const port = await freePort();
  const folder = tempFolder();
  let child;
  const redis = {
    url: `redis://127.0.0.1:${port}`,
    folder,
    cli: (...args) => promisify(execFile)('redis-cli', ['-u', redis.url, ...args]),
    async start(...more) {
      const settings = ['--port', `${port}`, '--bind', '127.0.0.1', '--dir', folder, '--appendonly', 'yes', ...options];
      child = spawn('redis-server', [...settings, ...more]);
      await new Promise((resolve, reject) => {
        child.stdout.on('data', (text) => `${text}`.includes('Ready to accept') && resolve());
        child.once('exit', () => reject(new Error('redis-server did not start')));
      });
    },
    signal: (name) => child.kill(name),
    async stop() {
      if (child.kill('SIGKILL')) await once(child, 'exit');
    },
  };
  await redis.start();
  onTestFinished(redis.stop);
  return redis;
}

/** Runs a suite on each store. `storeEnv` starts the store and gives the variables that select it. */
export function onBothStores(title, suite) {
  describe(`${title}, on the embedded store`, () => suite(async () => ({})));
  describe.skipIf(!inject('redis'))(`${title}, on Redis`, () =>
    suite(async () => ({ REDIS_URL: (await startRedis()).url })),
  );
}
