import { defineSkill, SkillError, z } from 'skillbot';

export default defineSkill({
  input: z.object({
    url: z.string().min(1).describe('the full address, starting with http:// or https://'),
    method: z.enum(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE']).default('GET'),
    body: z.string().optional().describe('what to send, for POST, PUT and PATCH'),
  }),
  prepare({ url: address, method, body }, { network }) {
    if (/\s/.test(address)) throw new SkillError('invalid', `An address has no spaces: ${address}`);
    const url = network.check(address);
    const reads = method === 'GET' || method === 'HEAD';
    if (reads && body) throw new SkillError('invalid', `A ${method} request has no body. Add method=POST.`);
    const headers: Record<string, string> = body ? { 'Content-Type': typeOf(body) } : {};
    const preview = `${method} ${url}${body ? `\nContent-Type: ${typeOf(body)}\n\n${body}` : ''}`;
    return {
      action: { url, method, headers, body: body || undefined },
      args: { url },
      preview,
      effect: reads ? 'read' : 'risky',
    };
  },
  run: (action, { network, key }) =>
    network.request({ ...action, headers: { ...action.headers, 'Idempotency-Key': key } }),
});

function typeOf(body: string): string {
  return /^\s*[[{]/.test(body) ? 'application/json' : 'text/plain; charset=utf-8';
}
