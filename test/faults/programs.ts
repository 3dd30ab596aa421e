import { setTimeout as sleep } from 'node:timers/promises';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

export const TOKENS = { HOOK_TOKEN: 'plain-test-value-81', CLIENT_TOKEN: 'plain-test-value-82' };
const CURRENT = '2026-07-28';
const PATIENCE_MS = 8000;

/** Another system and another agent, behind a load balancer. Each sends a call again until it is answered. */
export function programsFor(gateways) {
  let turn = 0;
  const send = (path, init) =>
    fetch(`http://127.0.0.1:${gateways[turn++ % gateways.length].port}${path}`, {
      ...init,
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
  async function insist(attempt, { deadline }) {
    for (; Date.now() < deadline; await sleep(500)) {
      const result = await attempt().catch(() => undefined);
      if (result) return result;
    }
    return undefined;
  }

  async function connect(mode) {
    const client = new Client({ name: 'agent', version: '1' }, { versionNegotiation: { mode } });
    const options = {
      requestInit: { headers: { authorization: `Bearer ${TOKENS.CLIENT_TOKEN}` } },
      fetch: (_, init) => send('/mcp', init),
    };
    await client.connect(new StreamableHTTPClientTransport(new URL('http://127.0.0.1/mcp'), options));
    return client;
  }
  const clients = [];
  async function call(request, name, args) {
    const era = request.n % 2;
    clients[era] ??= await connect(era ? 'legacy' : { pin: CURRENT });
    return (await clients[era].callTool({ name, arguments: args }, { timeout: PATIENCE_MS })).structuredContent;
  }

  return {
    post(request, hook) {
      const init = {
        method: 'POST',
        headers: { authorization: `Bearer ${TOKENS.HOOK_TOKEN}` },
        body: JSON.stringify({ n: request.n }),
      };
      return insist(
        () => send(`/hooks/${hook}`, init).then((response) => response.text().then(() => response.ok)),
        request,
      );
    },
    charge: (request) =>
      insist(() => call(request, 'charge', { n: request.n, request_id: `order-${request.n}` }), request),
    status: (request) => call(request, 'request_status', { request_id: `order-${request.n}` }).catch(() => undefined),
  };
}
