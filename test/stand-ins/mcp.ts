import { serve } from './loopback.ts';

/** An MCP server over streamable HTTP that lists its tools in pages of 100, and echoes each call unless its tool has a `result`. */
export async function startMcp(tools) {
  let session = 0;
  const calls = [];
  const http = await serve(async ({ method, headers, body }) => {
    if (method !== 'POST') return { status: 405 };
    const { id, method: name, params = {} } = JSON.parse(body);
    const result = (value) => ({
      headers: { 'mcp-session-id': `s${session}` },
      json: { jsonrpc: '2.0', id, result: value },
    });
    if (name === 'initialize') {
      return result({
        protocolVersion: '2025-06-18',
        capabilities: { tools: {} },
        serverInfo: { name: 'test', version: '1' },
      });
    }
    if (headers['mcp-session-id'] !== `s${session}`) return { status: 404 };
    if (id === undefined) return { status: 202 };
    const from = Number(params.cursor ?? 0);
    if (name === 'tools/list')
      return result({
        tools: tools.slice(from, from + 100),
        ...(from + 100 < tools.length && { nextCursor: `${from + 100}` }),
      });
    calls.push({ name: params.name, args: params.arguments, authorization: headers.authorization });
    if (params.name === 'hang') await new Promise(() => {});
    const own = tools.find((tool) => tool.name === params.name)?.result;
    return result(
      own ?? { content: [{ type: 'text', text: `Called ${params.name}` }], isError: params.name === 'fail' },
    );
  });
  return { ...http, calls, forgetSessions: () => session++ };
}
