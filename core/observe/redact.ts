import { JsonObject, toJson } from '../base/json.ts';
import { shapeOf } from '../base/shape-of.ts';
import { type Outcome, outcomeIn, type Request } from '../request/record.ts';
import { indexes } from '../request/requests.ts';
import { Routing } from '../routing/routing.ts';
import type { ObserveDeps } from './deps.ts';

const BATCH = 100;
const NOT_KEPT = '(not kept)';

/** Replaces a request's words, arguments and results by their shape, and keeps what happened. */
export function redact(request: Request): void {
  if (request.redacted) return;
  const fields = (args: JsonObject) => JsonObject.parse(shapeOf(args));
  const hollow = ({ status, confidence, data, error }: Outcome): Outcome => ({
    status,
    confidence,
    data: shapeOf(data),
    error: error && { ...error, message: error.kind },
    reply: [data === undefined ? NOT_KEPT : JSON.stringify(shapeOf(data))],
  });
  Object.assign(request.origin, { attachments: undefined, forwarded: undefined });
  request.input = { kind: 'words', text: NOT_KEPT };
  Object.assign(request, { redacted: true, basis: undefined, board: undefined, activity: undefined });
  Object.assign(request, { notes: undefined, later: undefined, borrowed: undefined });
  request.args &&= fields(request.args);
  request.outcome &&= hollow(request.outcome);
  for (const step of Object.values(request.steps)) {
    const [outcome, routing] = [outcomeIn(step.result), Routing.safeParse(step.result).data];
    // A model's reason may quote the message.
    const trail = routing?.trail.map(({ layer, reason }) => ({
      layer,
      reason: layer === 'model' ? (reason.split(':')[0] ?? '') : reason,
    }));
    const bare = routing && {
      ...routing,
      trail,
      parts: undefined,
      candidates: routing.candidates.map(({ skill, exact, score }) => ({ skill, exact, score })),
    };
    if (step.result !== undefined) step.result = toJson(outcome ? hollow(outcome) : (bare ?? shapeOf(step.result)));
    step.error &&= NOT_KEPT;
    step.frozen &&= {
      ...step.frozen,
      given: fields(step.frozen.given),
      args: shapeOf(step.frozen.args),
      action: null,
      preview: '',
      heading: undefined,
      notes: undefined,
      edit: undefined,
    };
    for (const attempt of step.attempts)
      Object.assign(attempt, { outcome: attempt.outcome && hollow(attempt.outcome), doubt: attempt.doubt && NOT_KEPT });
  }
  for (const question of request.questions) {
    Object.assign(question, { body: [], title: undefined, labels: undefined, form: undefined, drafts: undefined });
    question.votes = question.votes.map(({ user, value, at }) => ({
      user,
      at,
      value: question.kind === 'form' ? NOT_KEPT : value,
    }));
  }
}

/** With `trace.content: shape`, takes the content out of the store once follow-ups can no longer need it. */
export async function redactDue(deps: ObserveDeps): Promise<void> {
  if (deps.config.registry.trace.content !== 'shape') return;
  for (const key of await deps.requests.store.range(indexes.toRedact, { to: deps.requests.now(), limit: BATCH })) {
    const stored = await deps.requests.read(key);
    if (stored) await deps.requests.update(stored, redact);
  }
}
