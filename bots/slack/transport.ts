import { request as http, type IncomingMessage } from 'node:http';
import { request as https } from 'node:https';
import { text } from 'node:stream/consumers';
import type { webApi } from '@slack/bolt';

/** For the client that posts. Node's `fetch` and its time-out signal would take a fifth of a request's time. */
export function leanFetch(timeoutMs: number): webApi.FetchFunction {
  return async (url, { body, headers = {}, ...rest } = {}) => {
    if (typeof body !== 'string') {
      return fetch(url, { ...rest, headers, body: body ?? null, signal: AbortSignal.timeout(timeoutMs) });
    }
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const request = (`${url}`.startsWith('https:') ? https : http)(url, { method: 'POST', headers }, resolve);
      const timer = setTimeout(() => request.destroy(new Error(`No answer within ${timeoutMs} ms`)), timeoutMs);
      request.on('error', reject).on('close', () => clearTimeout(timer));
      request.end(body);
    });
    const { statusCode: status = 0, statusMessage: statusText = '' } = response;
    const content = await text(response);
    const fields = new Map(Object.entries(response.headers).map(([name, value]) => [name, `${value}`]));
    return {
      url: `${url}`,
      ok: status === 200,
      status,
      statusText,
      headers: { get: (name) => fields.get(name.toLowerCase()) ?? null, entries: () => fields },
      text: async () => content,
      json: async () => JSON.parse(content),
      arrayBuffer: () => new Blob([content]).arrayBuffer(),
    };
  };
}
