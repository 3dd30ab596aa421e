import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { declaresTasksExtension, TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { reasonOf } from '../../core/base/errors.ts';
import type { Client, Skillbot } from '../../core/skillbot.ts';
import { bearerOf, bodyOf, headersOf, Refusal } from './http.ts';
import { taskOf, taskStoreOf } from './tasks.ts';
import { callTool, INSTRUCTIONS, listTools, resultOf, STATUS_TOOL } from './tools.ts';

/** `/mcp`, for the current protocol and those before it. It keeps no session, so any process can answer any request. */
export function mcpListener(core: Skillbot) {
  const unauthorised = () => new Refusal(401, 'The bearer token is wrong.', { 'www-authenticate': 'Bearer' });
  const handler = createMcpHandler(
    ({ authInfo }) => {
      const client = core.clientWith(authInfo?.token ?? '');
      if (!client) throw unauthorised();
      return serverFor(core, client);
    },
    { legacy: 'stateless', onerror: (error) => core.log.debug(`MCP: ${reasonOf(error)}`) },
  );

  return async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const token = bearerOf(request);
    const client = core.clientWith(token);
    if (!client) throw unauthorised();
    const gone = new AbortController();
    response.once('close', () => response.writableFinished || gone.abort());
    const given = { method: 'POST', headers: headersOf(request), body: await bodyOf(request), signal: gone.signal };
    const authInfo = { token, clientId: client.id, scopes: [] };
    const { status, headers, body } = await handler.fetch(new Request('http://localhost/mcp', given), { authInfo });
    await pipeline(body ?? [], response.writeHead(status, Object.fromEntries(headers)));
  };
}

function serverFor(core: Skillbot, client: Client): McpServer {
  const options = {
    capabilities: { tools: { listChanged: false } },
    instructions: INSTRUCTIONS,
    extensions: [new TasksExtension(taskStoreOf(core, client))],
  };
  const mcp = new McpServer({ name: 'skillbot', version: '1' }, options);
  // Skills are looked up by the call, so none has to be registered for each request.
  const { server } = mcp;
  server.setRequestHandler('tools/list', async () => ({ tools: await listTools(client) }));
  server.setRequestHandler('tools/call', async ({ params }, context) => {
    const standing = await callTool(core, client, params.name, params.arguments);
    if ('content' in standing) return standing;
    const isTask = !standing.isOver && params.name !== STATUS_TOOL && declaresTasksExtension(context);
    return isTask ? { resultType: 'task', content: [], ...taskOf(core, standing) } : resultOf(core, standing);
  });
  return mcp;
}
