import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { STATUS_CODES } from 'node:http';
import type { LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import type { Response } from 'undici';
import { codesOf, reasonOf } from '../base/errors.ts';
import { type Json, parseJson } from '../base/json.ts';
import { SkillError } from '../base/skill-error.ts';

const MAX_RESPONSE_BYTES = 1_000_000;
const MAX_REDIRECTS = 5;
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_(CONNECT_TIMEOUT|INVALID_ARG))$|CERT|^ERR_SSL_WRONG/;

export interface HttpRequest {
  url: string;
  method?: string;
  headers?: Record<string, string>;
  body?: string;
}

export interface HttpResponse {
  status: number;
  /** Parsed if the server calls it JSON, otherwise text. */
  body: Json;
}

export interface Network {
  /** Refuses an address outside the skill's `access.hosts`, without connecting. Returns it normalised. */
  check(url: string): string;
  /** Resolves on success only. Anything else is a `SkillError` that says whether the server may have acted. */
  request(request: HttpRequest): Promise<HttpResponse>;
}

export interface NetworkBoundary {
  /**
   * `name`, `*.name` or an address, each with an optional port; an address range such as `10.0.0.0/8`; or a URL, whose
   * host may be a private one.
   */
  hosts: string[];
  /** The host written in an `http:` body, which may be a private one. */
  ownHost?: string | undefined;
  signal: AbortSignal;
  resolve?: (hostname: string) => Promise<LookupAddress[]>;
}

export const onlyReads = (method: string) => method === 'GET' || method === 'HEAD';

export function guardNetwork(boundary: NetworkBoundary): Network {
  const { signal, resolve = (hostname) => lookup(hostname, { all: true }) } = boundary;
  const hosts = boundary.hosts.filter((entry) => !entry.includes('://'));
  const named = [boundary.ownHost, ...boundary.hosts.map((entry) => entry.includes('://') && URL.parse(entry)?.host)];

  function check(address: string): URL {
    const url = URL.parse(address);
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
      throw new SkillError('refused', 'Give an http or https address, without a user name or password.');
    }
    if (!named.includes(url.host) && !hosts.some((entry) => covers(entry, url))) {
      throw new SkillError('refused', `${url.host} is not among the hosts that this skill may reach.`);
    }
    return url;
  }

  /** Vets the very addresses that the socket will use, so that a second look-up cannot differ. */
  const vet =
    (url: URL): LookupFunction =>
    (hostname, _options, done) => {
      const permitted = ({ address }: LookupAddress) => {
        const ip = ipaddr.process(address);
        const direct = new URL(url);
        direct.hostname = ip.kind() === 'ipv6' ? `[${ip}]` : `${ip}`;
        const expected = ip.range() === (hostname === 'localhost' ? 'loopback' : 'unicast');
        return expected || named.includes(url.host) || hosts.some((entry) => covers(entry, direct));
      };
      const refusal = new SkillError('refused', `${hostname} leads to a private address that is not listed.`);
      resolve(hostname).then(
        (found) => (found.some(permitted) ? done(null, found.filter(permitted)) : done(refusal, [])),
        (error) => done(error, []),
      );
    };

  async function send(request: HttpRequest, redirects: number): Promise<HttpResponse> {
    const { method = 'GET', headers = {}, body = null } = request;
    const url = check(request.url);
    const { Agent, fetch } = await import('undici');
    const dispatcher = new Agent({ connect: { lookup: vet(url), autoSelectFamily: true } });
    try {
      const response = await fetch(url, { method, headers, body, signal, dispatcher, redirect: 'manual' });
      const location = response.status >= 300 && response.status < 400 && response.headers.get('location');
      if (location && onlyReads(method) && redirects < MAX_REDIRECTS) {
        const next = new URL(location, url);
        return await send(
          { url: next.href, method, headers: next.origin === url.origin ? headers : {} },
          redirects + 1,
        );
      }
      return judge(url, { status: response.status, body: await readBody(response, url) });
    } catch (error) {
      throw explain(error, url);
    } finally {
      await dispatcher.destroy();
    }
  }

  return { check: (url) => check(url).href, request: (request) => send(request, 0) };
}

function covers(entry: string, url: URL): boolean {
  if (ipaddr.isValidCIDR(entry)) {
    const address = url.hostname.replace(/^\[|\]$/g, '');
    return (
      ipaddr.isValid(address) && ipaddr.subnetMatch(ipaddr.process(address), { in: ipaddr.parseCIDR(entry) }) === 'in'
    );
  }
  const [, wildcard, name, port] = /^(\*\.)?(.*?)(?::(\d+))?$/.exec(entry) ?? [];
  const hostname = URL.parse(`http://${name}`)?.hostname;
  if (!hostname || (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80')))) return false;
  return wildcard ? url.hostname.endsWith(`.${hostname}`) : url.hostname === hostname;
}

async function readBody(response: Response, url: URL): Promise<Json> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_RESPONSE_BYTES) {
      const message = `${url.host} answered ${response.status} with more than the 1 MB that can be read.`;
      throw new SkillError('unknown', message);
    }
    chunks.push(chunk);
  }
  const type = response.headers.get('content-type') ?? '';
  const decoder = decoderFor(/charset="?([\w-]+)/i.exec(type)?.[1]);
  // As a stream, since Node otherwise takes windows-1252 for Latin-1.
  const text = decoder.decode(Buffer.concat(chunks), { stream: true }) + decoder.decode();
  return (/[/+]json\b/.test(type) ? parseJson(text) : undefined) ?? text;
}

/** A label such as `utf8mb4` must not turn an effect that succeeded into an unknown one. */
function decoderFor(charset: string | undefined) {
  try {
    return new TextDecoder(charset);
  } catch {
    return new TextDecoder();
  }
}

function judge(url: URL, response: HttpResponse): HttpResponse {
  const { status } = response;
  // 303 says "done, see the result there". 302 is sent both for that and for "log in first".
  if (status < 300 || status === 303) return response;
  const fail = (kind: SkillError['kind']) =>
    new SkillError(kind, `${url.host} answered ${`${status} ${STATUS_CODES[status] ?? ''}`.trim()}.`, response);
  if (status >= 500 || status === 302) throw fail('unknown');
  if (status === 401 || status === 403) throw fail('permission');
  if (status === 404 || status === 410) throw fail('not_found');
  throw fail(status === 408 || status === 429 ? 'unavailable' : 'invalid');
}

function explain(error: unknown, url: URL): SkillError {
  const cause = error instanceof Error && error.cause ? error.cause : error;
  if (cause instanceof SkillError) return cause;
  const unsent = codesOf(error).find((code) => NEVER_SENT.test(code));
  if (unsent) return new SkillError('unavailable', `Could not connect to ${url.host} (${unsent}).`);
  return new SkillError('unknown', `The connection to ${url.host} broke (${reasonOf(cause)}).`);
}
