import { join } from 'node:path';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { openRedis } from '../../../core/storage/redis.ts';
import { openSqlite } from '../../../core/storage/sqlite.ts';
import { tempFolder } from '../../support/project.ts';
import { onBothStores } from '../../support/stores.ts';

const places = (times) => new Map(Object.entries(times));

onBothStores('the storage port', (storeEnv) => {
  /** Two connections to one store. */
  async function open() {
    const { REDIS_URL } = await storeEnv();
    const file = join(tempFolder(), 'store.db');
    const connect = () => (REDIS_URL ? openRedis(REDIS_URL, pino({ level: 'silent' })) : openSqlite(file));
    const stores = [await connect(), await connect()];
    onTestFinished(() => Promise.all(stores.map((store) => store.close())));
    return stores;
  }

  test('keeps any text, and counts versions', async () => {
    const [store, other] = await open();
    const value = JSON.stringify('quote " slash \\ nul \0 中文 😀');
    expect(await store.get('a: b/é')).toBeUndefined();
    expect(await store.commit([{ key: 'a: b/é', version: 0, value }])).toBe(true);
    expect(await other.get('a: b/é')).toEqual({ version: 1, value });
  });

  test.for(['half an emoji \ud83d', 'quote " slash \\', 'nul \0 byte'])('replaces the record under %j', async (key) => {
    const [store] = await open();
    for (const version of [0, 1])
      expect(await store.commit([{ key, version, value: `${version}`, indexes: new Map([[key, version]]) }])).toBe(
        true,
      );
    expect([await store.get(key), await store.count(key)]).toEqual([{ version: 2, value: '1' }, 1]);
  });

  test('commits although more keep coming', async () => {
    const [store] = await open();
    let [count, isStored] = [0, false];
    const commits = [
      store.commit([{ key: 'first', version: 0, value: '' }]).then(() => {
        isStored = true;
      }),
    ];
    for (; !isStored; count++) {
      commits.push(store.commit([{ key: `${count}`, version: 0, value: '' }]));
      // Each turn of the event loop is long, as during a reload.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
      await new Promise(setImmediate);
    }
    await Promise.all(commits);
    expect(count).toBeLessThan(150);
  });

  test('writes nothing if any version is out of date', async () => {
    const [store] = await open();
    await store.commit([{ key: 'a', version: 0, value: 'old' }]);
    const writes = [
      { key: 'b', version: 0, value: 'new', indexes: places({ list: 1 }) },
      { key: 'a', version: 0, value: 'new' },
    ];
    expect(await store.commit(writes)).toBe(false);
    expect([await store.get('a'), await store.get('b'), await store.range('list')]).toEqual([
      { version: 1, value: 'old' },
      undefined,
      [],
    ]);
  });

  test('lets one of many racing writers win', async () => {
    const stores = await open();
    const racers = Array.from({ length: 20 }, (_, index) =>
      stores[index % 2].commit([{ key: 'k', version: 0, value: `${index}` }]),
    );
    const won = await Promise.all(racers);
    expect(won.filter(Boolean)).toHaveLength(1);
    expect((await stores[0].get('k')).value).toBe(`${won.indexOf(true)}`);
  });

  test('judges commits of one moment one by one', async () => {
    const [store] = await open();
    const write = (key, version) => ({ key, version, value: key });
    const commits = [
      [write('a', 0), write('b', 0)],
      [write('c', 0), write('a', 0)],
      [write('d', 0), write('a', 1)],
    ];
    expect(await Promise.all(commits.map(store.commit))).toEqual([true, false, true]);
    expect([await store.get('c'), await store.get('d')]).toEqual([undefined, { version: 1, value: 'd' }]);
  });

  test('orders an index by time to a fraction of a millisecond, within bounds', async () => {
    const [store] = await open();
    const now = 1_800_000_000_000;
    const times = { c: now, b: now + 1 / 1024, a: now + 2 / 1024, d: now, z: Number.MAX_SAFE_INTEGER };
    await store.commit(
      Object.entries(times).map(([key, at]) => ({ key, version: 0, value: '', indexes: places({ list: at }) })),
    );
    expect(await store.range('list')).toEqual(['c', 'd', 'b', 'a', 'z']);
    expect(await store.range('list', { from: times.b, to: times.a })).toEqual(['b', 'a']);
    expect([await store.count('list'), await store.count('list', { from: times.b, to: times.a })]).toEqual([5, 2]);
    expect(await store.range('list', { limit: 1 })).toEqual(['c']);
    expect(await store.range('list', { to: times.b, limit: 2, latestFirst: true })).toEqual(['b', 'd']);
  });

  test('takes a key out of the indexes that a write no longer names', async () => {
    const [store] = await open();
    await store.commit([{ key: 'k', version: 0, value: '', indexes: places({ left: 1, kept: 1 }) }]);
    await store.commit([{ key: 'k', version: 1, value: '', indexes: places({ kept: 9 }) }]);
    expect([await store.range('left'), await store.range('kept', { from: 9 })]).toEqual([[], ['k']]);
  });

  test('forgets an expired key, unless a later write took the expiry away', async () => {
    const [store] = await open();
    await store.commit([{ key: 'kept', version: 0, value: '', ttlMs: 1500 }]);
    expect(await store.commit([{ key: 'kept', version: 1, value: '' }])).toBe(true);
    await store.commit([{ key: 'brief', version: 0, value: '', ttlMs: 1500 }]);
    await expect.poll(() => store.get('brief')).toBeUndefined();
    expect(await store.get('kept')).toBeDefined();
    expect(await store.commit([{ key: 'brief', version: 0, value: '' }])).toBe(true);
  });

  test('takes an expired key out of its indexes, but not a key that was written again', async () => {
    const [store] = await open();
    const write = (key, version, ttlMs) =>
      store.commit([{ key, version, value: '', ttlMs, indexes: places({ list: 1 }) }]);
    await write('kept', 0, 1500);
    await write('kept', 1);
    await write('brief', 0, 1500);
    let count = 0;
    const afterCommit = () => store.commit([{ key: `${count++}`, version: 0, value: '' }]);
    await expect.poll(() => afterCommit().then(() => store.range('list'))).toEqual(['kept']);
  });

  test('runs urgent jobs first, and drops a job whose id is already waiting', async () => {
    const [store] = await open();
    const queue = store.queue('jobs');
    for (const job of [
      { id: '1', key: 'a' },
      { id: '1', key: 'a' },
      { id: '2', key: 'b' },
      { id: '3', key: 'c', urgent: true },
    ]) {
      await queue.add(job);
    }
    await store.queue('others').add({ id: '4', key: 'elsewhere' });
    const seen = [];
    const stop = queue.work(1, async (key) => void seen.push(key));
    await expect.poll(() => seen).toEqual(['c', 'a', 'b']);
    await queue.add({ id: '1', key: 'again' });
    await expect.poll(() => seen.at(-1)).toBe('again');
    await stop();
  });

  test('keeps to its concurrency, and stops only when the running jobs have ended', async () => {
    const [store] = await open();
    const queue = store.queue('jobs');
    for (const id of ['1', '2', '3']) await queue.add({ id, key: id });
    const releases = [];
    let ended = 0;
    const stop = queue.work(2, () => new Promise((resolve) => releases.push(resolve)).then(() => void ended++));
    await expect.poll(() => releases.length).toBe(2);
    const stopped = stop().then(() => ended);
    await store.get('a round trip');
    for (const release of releases) release();
    expect(await stopped).toBe(2);
  });
});
