import type { IncomingMessage, ServerResponse } from 'node:http';
import readRaw from 'raw-body';

const MAX_BODY_BYTES = 1_000_000;

/** Ends a request with this status, and a sentence for whoever sets up its sender. */
export class Refusal extends Error {
  readonly status: number;
  readonly headers: Record<string, string>;

  constructor(status: number, message: string, headers: Record<string, string> = {}) {
    super(message);
    this.status = status;
    this.headers = headers;
  }
}

export function sendJson(response: ServerResponse, status: number, value: object, headers = {}): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
}

/** One value for each name. */
export const headersOf = ({ headers }: IncomingMessage) =>
  Object.fromEntries(Object.entries(headers).map(([name, value = '']) => [name, `${value}`]));

export const bearerOf = ({ headers }: IncomingMessage) =>
  /^bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';

export function bodyOf(request: IncomingMessage): Promise<string> {
  if (request.method !== 'POST') throw new Refusal(405, 'Use POST.', { allow: 'POST' });
  const limits = { limit: MAX_BODY_BYTES, length: request.headers['content-length'] ?? null, encoding: true as const };
  return readRaw(request, limits).catch((error) => {
    throw error.status === 413
      ? new Refusal(413, `The limit is ${MAX_BODY_BYTES} bytes.`)
      : new Refusal(400, 'The body did not arrive whole.');
  });
}
