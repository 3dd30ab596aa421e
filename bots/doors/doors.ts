import type { IncomingMessage, ServerResponse } from 'node:http';
import { reasonOf } from '../../core/base/errors.ts';
import type { Skillbot } from '../../core/skillbot.ts';
import { serveHook } from './hooks.ts';
import { Refusal, sendJson } from './http.ts';

type Listener = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** Serves `/hooks/NAME` and `/mcp`. Whatever it does not answer with a 2xx was not taken, and can be sent again. */
export function doorsOf(core: Skillbot): Listener {
  let mcp: Promise<Listener> | undefined;
  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, hook] = /^\/hooks\/([^/?]*)\/?(?:\?|$)/.exec(request.url ?? '') ?? [];
    if (hook !== undefined) return serveHook(core, hook, request, response);
    if (!/^\/mcp\/?(\?|$)/.test(request.url ?? '') || Object.keys(core.registry.clients).length === 0)
      throw new Refusal(404, 'Not found.');
    mcp ??= import('./mcp.ts').then(({ mcpListener }) => mcpListener(core));
    return (await mcp)(request, response);
  }
  return (request, response) =>
    serve(request, response).catch((error) => {
      if (response.headersSent) return void response.destroy();
      if (!(error instanceof Refusal))
        core.log.error(`A request to ${request.url?.split('?')[0]} was not stored: ${reasonOf(error)}`);
      const { status, message, headers } =
        error instanceof Refusal ? error : new Refusal(503, 'That could not be stored. Send it again.');
      // A sender that is still writing would otherwise see a broken connection, and not the answer.
      request.resume();
      sendJson(response, status, { error: message }, headers);
    });
}
