import { readFile } from 'node:fs/promises';
import type { IncomingMessage, RequestListener } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Registry } from 'prom-client';
import { z } from 'zod';
import { milliseconds } from '../core/base/duration.ts';
import { ConfigError, reasonOf } from '../core/base/errors.ts';
import { isSameSecret } from '../core/base/same-secret.ts';
import type { Skillbot } from '../core/skillbot.ts';
import { MAX_MESSAGE_LENGTH } from '../core/skillbot.ts';

const PERIODS = ['24h', '7d', '30d'];
const TYPES: Record<string, string> = {
  html: 'text/html',
  css: 'text/css',
  js: 'text/javascript',
  svg: 'image/svg+xml',
};

const HEADERS = {
  'content-security-policy':
    "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
};

const Text = z.string().optional();
const Filters = z.object({
  q: Text,
  skill: Text,
  outcome: Text,
  person: Text,
  approver: Text,
  thread: Text,
  before: z.coerce.number().optional().catch(undefined),
});

/** A field that was left empty filters nothing. */
const fieldsOf = (query: URLSearchParams) =>
  Object.fromEntries([...query].flatMap(([name, value]) => (value.trim() ? [[name, value.trim()] as const] : [])));

export interface ConsoleSettings {
  token: string;
  metrics: Registry;
  assets: string;
  scripts: string;
}

interface Answer {
  status?: number;
  type?: string;
  body: string;
}

/** The page holds no data, and needs no token. All else does. Nothing here changes a request. */
export function consoleListener(core: Skillbot, { token, metrics, assets, scripts }: ConsoleSettings): RequestListener {
  const { observe, log } = core;
  const api: Record<string, (query: URLSearchParams, request: IncomingMessage) => Promise<unknown>> = {
    'GET /api/requests': (query) => observe.search(Filters.parse(fieldsOf(query))),
    'GET /api/pending': () => observe.pending(),
    'GET /api/statistics': (query) =>
      observe.statistics(milliseconds(PERIODS.find((each) => each === query.get('period')) ?? '7d')),
    'GET /api/trace': (query) => observe.trace(query.get('id') ?? ''),
    // A POST, so that the words stay out of any proxy's log.
    async 'POST /api/route'(query, request) {
      if (!(Number(request.headers['content-length']) <= 4 * MAX_MESSAGE_LENGTH)) return undefined;
      const { person, channel } = fieldsOf(query);
      return core.dryRun({ text: (await text(request)).trim(), user: person, channel });
    },
  };

  async function answer(request: IncomingMessage): Promise<Answer | undefined> {
    const { pathname, searchParams } = new URL(request.url ?? '/', 'http://console');
    const [file, extension = ''] =
      /(?<=^\/)[\w-]+\.(html|css|js|svg)$/.exec(pathname === '/' ? '/index.html' : pathname) ?? [];
    if (file) {
      const body = await readFile(join(extension === 'js' ? scripts : assets, file), 'utf8').catch(() => undefined);
      return body === undefined ? undefined : { type: TYPES[extension] ?? '', body };
    }
    if (!isSameSecret(`Bearer ${token}`, request.headers.authorization ?? ''))
      return { status: 401, body: 'A token is needed.' };
    if (pathname === '/metrics') return { type: 'text/plain; version=0.0.4', body: await metrics.metrics() };
    const value = await api[`${request.method} ${pathname}`]?.(searchParams, request);
    return value === undefined ? undefined : { type: 'application/json', body: JSON.stringify(value) };
  }

  return async (request, response) => {
    const given = await answer(request).catch((error): Answer => {
      if (error instanceof ConfigError) return { status: 400, body: error.message };
      log.warn(`The console could not answer: ${reasonOf(error)}`);
      return { status: 500, body: 'That failed. The log says why.' };
    });
    const {
      status = 200,
      type = 'text/plain',
      body,
    }: Answer = given ?? { status: 404, body: 'There is no such thing.' };
    response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(body);
  };
}
