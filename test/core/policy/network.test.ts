import { expect, test } from 'vitest';
import { guardNetwork } from '../../../core/policy/network.ts';
import { serve } from '../../stand-ins/loopback.ts';

/** Every name leads to our own loopback. */
const resolve = async () => [{ address: '127.0.0.1', family: 4 }];
const guard = (...hosts) => guardNetwork({ hosts, resolve, signal: new AbortController().signal });

test.each([
  ['Status.test', 'https://status.test/a', true],
  ['status.test', 'https://status.test:8443/', true],
  ['status.test:443', 'https://status.test/', true],
  ['status.test:443', 'http://status.test/', false],
  ['status.test', 'https://status.test.evil.test/', false],
  ['status.test', 'https://status.test@evil.test/', false],
  ['status.test', 'ftp://status.test/', false],
  ['*.status.test', 'https://eu.status.test/', true],
  ['*.status.test', 'https://evilstatus.test/', false],
  ['127.0.0.0/30', 'http://127.0.0.2/', true],
  ['127.0.0.0/30', 'http://127.0.0.9/', false],
  ['127.0.0.0/30', 'http://[::1]/', false],
])('with %s listed, %s is allowed: %s', (entry, url, allowed) => {
  if (allowed) expect(guard(entry).check(url)).toBe(url);
  else expect(() => guard(entry).check(url)).toThrow(expect.objectContaining({ kind: 'refused' }));
});

test('a listed name that leads to a private address needs that address listed too', async () => {
  const target = await serve(() => ({ text: 'inside' }));
  const url = target.url.replace('127.0.0.1', 'status.test');
  await expect(guard('status.test').request({ url })).rejects.toThrow('private address');
  expect(target.requests).toEqual([]);
  expect(await guard('status.test', '127.0.0.0/8').request({ url })).toEqual({ status: 200, body: 'inside' });
});

test('a redirect is checked like a request, and headers do not follow it to another host', async () => {
  const second = await serve(() => ({ text: 'second' }));
  const first = await serve(() => ({ status: 307, headers: { location: second.url } }));
  const request = { url: first.url, headers: { authorization: 'Bearer x' } };
  await expect(guard(first.host).request(request)).rejects.toThrow(`${second.host} is not among the hosts`);
  await expect(guard(first.host, second.host).request({ ...request, method: 'POST' })).rejects.toThrow('answered 307');
  expect(second.requests).toEqual([]);
  expect((await guard(first.host, second.host).request(request)).body).toBe('second');
  expect(second.requests[0].headers.authorization).toBeUndefined();
});

test('a response past the limit is refused', async () => {
  const target = await serve(() => ({ text: 'x'.repeat(1_000_001) }));
  await expect(guard(target.host).request({ url: target.url })).rejects.toThrow('1 MB');
});
