import { isObject, JsonObject } from '../../base/json.ts';
import { SkillError } from '../../base/skill-error.ts';
import { expand, expandUrl, type Scope, textOf } from '../../base/template.ts';
import { type HttpRequest, onlyReads } from '../../policy/network.ts';
import { MASK } from '../../policy/secrets.ts';
import type { SkillContext } from '../define.ts';
import type { HttpTemplate } from '../manifest.ts';
import type { Body, Fault } from './body.ts';

/** Undefined unless the scheme and the host are written out in full. */
export function ownHost({ url }: HttpTemplate): string | undefined {
  const [origin] = /^https?:\/\/[^/?#$@]+(?=[/?]|$)/.exec(url) ?? [];
  return origin && URL.parse(origin)?.host;
}

export function httpFaults(template: HttpTemplate): Fault[] {
  if (!ownHost(template)) {
    return [{ path: ['http', 'url'], problem: 'write out http:// or https:// and the host. References go after it' }];
  }
  if (template.body !== undefined && onlyReads(template.method)) {
    return [{ path: ['http', 'body'], problem: `a ${template.method} has no body. Set the method` }];
  }
  return [];
}

/** A template, and the values for its references to `input`. */
export interface Filling {
  template: HttpTemplate;
  input: JsonObject;
}

/** The action is the arguments: the template and settings are in the approval's digest, and secrets are never stored. */
export function httpBody(fill: (args: JsonObject) => Filling): Required<Pick<Body, 'prepare' | 'run'>> {
  function requestFor(args: unknown, { settings }: SkillContext, secrets: JsonObject) {
    const { template, input } = fill(JsonObject.parse(args));
    return build(template, { input, settings: JsonObject.parse(settings), secrets });
  }
  return {
    prepare(args, context) {
      const hidden = Object.fromEntries(Object.keys(context.secrets).map((name) => [name, MASK]));
      const { method, url, headers, body } = requestFor(args, context, hidden);
      const head = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
      return { action: args, preview: [`${method} ${url}`, ...head, ...(body ? ['', body] : [])].join('\n') };
    },
    run(args, context) {
      const request = requestFor(args, context, context.secrets);
      const hasKey = Object.keys(request.headers).some((name) => name.toLowerCase() === 'idempotency-key');
      return context.network.request({
        ...request,
        headers: { ...(!hasKey && { 'Idempotency-Key': context.key }), ...request.headers },
      });
    },
  };
}

function build(template: HttpTemplate, scope: Scope): HttpRequest & { headers: Record<string, string> } {
  const headers: Record<string, string> = {};
  for (const [name, value] of Object.entries(JsonObject.parse(expand(template.headers ?? {}, scope)))) {
    headers[name] = textOf(value);
    if (/[^\t\x20-\x7e\xa0-\xff]/.test(headers[name])) {
      throw new SkillError('refused', `The ${name} header can hold only one line of Latin text.`);
    }
  }
  const request = { method: template.method, url: expandUrl(template.url, scope), headers };
  const body = template.body === undefined ? undefined : expand(template.body, scope);
  if (body === undefined) return request;
  if (typeof body === 'string') return { ...request, body };
  const type = Object.entries(headers).find(([name]) => name.toLowerCase() === 'content-type')?.[1];
  if (!type) headers['Content-Type'] = 'application/json';
  if (type?.includes('x-www-form-urlencoded') && isObject(body)) {
    const fields = Object.entries(body).map(([name, value]): [string, string] => [name, textOf(value)]);
    return { ...request, body: new URLSearchParams(fields).toString() };
  }
  return { ...request, body: JSON.stringify(body) };
}
