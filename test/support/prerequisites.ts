import which from 'which';

export const hasRedis = which.sync('redis-server', { nothrow: true }) !== null;

export function setup() {
  if (hasRedis) return;
  if (process.env.CI) throw new Error('redis-server is not installed, and CI may not skip the tests that need it.');
  process.stderr.write('redis-server is not installed, so the tests on Redis are skipped.\n');
}
