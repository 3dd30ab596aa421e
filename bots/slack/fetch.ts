import type { webApi } from '@slack/bolt';
import { request } from 'undici';

/** For the client that posts. `fetch`, with its streams and signals, would take a fifth of a request's time. */
export function leanFetch(timeoutMs: number): webApi.FetchFunction {
  return async (url, { body = null, headers = {}, ...rest } = {}) => {
    if (typeof body !== 'string') return fetch(url, { ...rest, headers, body, signal: AbortSignal.timeout(timeoutMs) });
    const response = await request(url, {
      method: 'POST',
      headers,
      body,
      headersTimeout: timeoutMs,
      bodyTimeout: timeoutMs,
    });
    const [status, text] = [response.statusCode, await response.body.text()];
    const fields = new Map(Object.entries(response.headers).map(([name, value]) => [name, `${value}`]));
    return {
      url: `${url}`,
      ok: status === 200,
      status,
      statusText: '',
      headers: { get: (name) => fields.get(name.toLowerCase()) ?? null, entries: () => fields },
      text: async () => text,
      json: async () => JSON.parse(text),
      arrayBuffer: () => new Blob([text]).arrayBuffer(),
    };
  };
}
