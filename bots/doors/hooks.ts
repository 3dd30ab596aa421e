import { hash } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { verify as verifyGitHub } from '@octokit/webhooks-methods';
import { Webhook } from 'standardwebhooks';
import { parseJson } from '../../core/base/json.ts';
import { isSameSecret } from '../../core/base/same-secret.ts';
import type { Hook, Receipt, Skillbot } from '../../core/skillbot.ts';
import { bearerOf, bodyOf, headersOf, Refusal, sendJson } from './http.ts';

const STATUSES: Record<Receipt['status'], number> = {
  stored: 202,
  duplicate: 200,
  ignored: 200,
  invalid: 422,
  overloaded: 429,
  unavailable: 503,
};

/** Templates cannot read these. */
const CREDENTIALS = /authorization|cookie|signature|token|secret/;

interface Scheme {
  /** Resolves to false, or rejects, unless the sender knows the secret. */
  verify(secret: string, body: string, request: IncomingMessage): Promise<unknown>;
  /** The header that is the same on a redelivery. */
  id: string;
}

const SCHEMES: Record<Hook['verify'], Scheme> = {
  bearer: { id: 'idempotency-key', verify: async (secret, _, request) => isSameSecret(secret, bearerOf(request)) },
  github: {
    id: 'x-github-delivery',
    verify: (secret, body, { headers }) => verifyGitHub(secret, body, `${headers['x-hub-signature-256']}`),
  },
  standard: {
    id: 'webhook-id',
    verify: async (secret, body, request) => new Webhook(secret).verify(body, headersOf(request), { jsonParse: false }),
  },
};

/** `POST /hooks/NAME`. The event is stored before it is answered. */
export async function serveHook(
  core: Skillbot,
  name: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const hook = core.hooks.find(name);
  if (!hook) throw new Refusal(404, 'There is no such hook.');
  const [scheme, body, headers] = [SCHEMES[hook.verify], await bodyOf(request), headersOf(request)];
  if ((await scheme.verify(hook.secret, body, request).catch(() => false)) === false)
    throw new Refusal(
      401,
      hook.verify === 'bearer' ? 'The bearer token is wrong.' : 'The signature is wrong, or too old.',
    );
  const event = parseJson(body);
  if (event === undefined)
    throw new Refusal(400, 'The body is not JSON. Set the sender’s content type to application/json.');

  const receipt = await hook.receive({
    event,
    headers: Object.fromEntries(Object.entries(headers).filter(([header]) => !CREDENTIALS.test(header))),
    id: headers[scheme.id] || hash('sha256', body),
  });
  const status = STATUSES[receipt.status];
  sendJson(response, status, receipt, status === 429 || status === 503 ? { 'retry-after': '60' } : {});
}
