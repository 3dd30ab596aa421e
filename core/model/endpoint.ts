import { setTimeout as sleep } from 'node:timers/promises';
import { abridge } from '../base/content.ts';
import { type Json, parseJson } from '../base/json.ts';
import { lookUp, textOf } from '../base/template.ts';

const RETRY_AFTER_MS = 500;
const MAX_ERROR_LENGTH = 500;

/** A server that speaks OpenAI's API. */
export interface Endpoint {
  baseUrl: string;
  apiKey: string;
}

/** The server answered, and not with success. */
export class Refused extends Error {
  readonly status: number;

  constructor(status: number, body: string) {
    const said = textOf(lookUp('output.error.message', { output: parseJson(body) ?? null }));
    super(`${status} ${abridge(said || body, MAX_ERROR_LENGTH)}`);
    this.status = status;
  }
}

const mayPass = ({ status }: Response) => status >= 500 || [408, 409, 429].includes(status);

/** Posts JSON, and tries once more after a fault that may pass. `timeoutMs` is for each try, up to its headers. */
export async function post(
  { baseUrl, apiKey }: Endpoint,
  path: string,
  body: Json,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<Response> {
  async function send(): Promise<Response> {
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(new Error('Request timed out.')), timeoutMs);
    return fetch(`${baseUrl.replace(/\/$/, '')}/${path}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${apiKey}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
      signal: AbortSignal.any([signal, patience.signal]),
    }).finally(() => clearTimeout(timer));
  }
  let response = await send().catch(() => undefined);
  if (!response || mayPass(response)) {
    await response?.body?.cancel();
    await sleep(Number(response?.headers.get('retry-after')) * 1000 || RETRY_AFTER_MS, undefined, { signal });
    response = await send();
  }
  if (!response.ok) throw new Refused(response.status, await response.text());
  return response;
}
