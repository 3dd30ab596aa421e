import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';

// A port is free while its process restarts, so two runs at once must not begin at the same one.
let nextPort = randomInt(1000);

/** From a range of this test worker's own, below those that the system hands out, so that nothing takes it meanwhile. */
export async function freePort() {
  for (;;) {
    const port = 20_000 + Number(process.env.VITEST_POOL_ID) * 1000 + (nextPort++ % 1000);
    const probe = createServer().listen(port, '127.0.0.1');
    if (await once(probe, 'listening').catch(() => false)) {
      await new Promise((resolve) => probe.close(resolve));
      return port;
    }
  }
}

/**
 * An HTTP server that can misbehave. `handle` gets `{ method, path, query, headers, body }` and returns
 * `{ status, headers, json | text | chunks }`. `fail(pattern, fault)` spoils the next request whose "METHOD /path" matches:
 * `'drop'` (act, then cut the connection), `'hang'` (act, never answer), `{ delayMs }`, or a response to give instead.
 */
export async function serve(handle) {
  const requests = [];
  const faults = [];
  const server = createServer(async (incoming, outgoing) => {
    const url = new URL(incoming.url, 'http://127.0.0.1');
    const bytes = await buffer(incoming).catch(() => Buffer.alloc(0));
    const { method, headers } = incoming;
    const request = { method, path: url.pathname, query: url.search, headers, body: `${bytes}` };
    requests.push(request);
    const index = faults.findIndex(({ pattern }) => pattern.test(`${request.method} ${request.path}`));
    const fault = index < 0 ? undefined : faults.splice(index, 1)[0].fault;
    if (fault?.delayMs) await sleep(fault.delayMs);
    const response = fault?.status ? fault : await handle({ ...request, bytes });
    if (fault === 'drop') incoming.socket.destroy();
    if (fault === 'drop' || fault === 'hang') return;
    const type = response.json === undefined ? {} : { 'content-type': 'application/json' };
    outgoing.writeHead(response.status ?? 200, { ...type, ...response.headers });
    for await (const chunk of response.chunks ?? []) outgoing.write(chunk);
    outgoing.end(response.json === undefined ? response.text : JSON.stringify(response.json));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const host = `127.0.0.1:${server.address().port}`;
  return { server, host, url: `http://${host}`, requests, fail: (pattern, fault) => faults.push({ pattern, fault }) };
}

export const formOf = ({ bytes, headers }) =>
  new Response(bytes, { headers: { 'content-type': headers['content-type'] } }).formData();
