import { abridge, plainText } from '../base/content.ts';
import type { Trace, TraceQuestion, TraceRouting, TraceStep, TraceSummary } from '../base/trace.ts';
import { historyOf, openQuestions } from '../engine/record.ts';
import { isLive } from '../gate/awaited.ts';
import type { Approval } from '../policy/rules.ts';
import {
  argsOf,
  captionFor,
  type Frozen,
  mainCallOf,
  outcomeIn,
  type Question,
  type Request,
  type StepRecord,
  spelledOut,
  stepOf,
  succeeded,
  tokensOf,
} from '../request/record.ts';
import { Routing } from '../routing/routing.ts';
import type { ObserveDeps } from './deps.ts';
import { redact } from './redact.ts';

const MAX_OUTPUT_LENGTH = 300;
const MAX_CANDIDATES = 5;

export const WAITING = {
  choice: 'needs_choice',
  form: 'needs_input',
  approval: 'needs_approval',
  unknown: 'unknown',
} as const;

export const routingOf = (request: Request) => Routing.safeParse(stepOf(request, 'router')?.result).data;

/** What may be shown of a request. Masking comes before any cutting, which could leave half a secret. */
function presentable({ secrets, config: { registry } }: ObserveDeps, request: Request): Request {
  const copy = structuredClone(secrets.mask(request));
  if (registry.trace.content === 'shape') redact(copy);
  return copy;
}

export const summaryOf = (deps: ObserveDeps, request: Request): TraceSummary =>
  summarise(presentable(deps, request), deps.requests.now());

/** A cancellation or an expiry counts from its moment, also if no worker has taken it up yet. */
export function statusOf(request: Request, now: number): string {
  const open = openQuestions(request);
  const live = open.find((question) => isLive(request, question, now));
  if (request.outcome || open.length === 0) return request.outcome?.status ?? 'running';
  return live ? WAITING[live.kind] : request.cancelledBy ? 'cancelled' : 'expired';
}

function summarise(request: Request, now: number): TraceSummary {
  const { origin, receivedAt, skill = null, workedMs = 0 } = request;
  const { id: request_id, user, channel, thread } = origin;
  const text = spelledOut(request.input);
  const status = statusOf(request, now);
  return {
    request_id,
    at: Math.floor(receivedAt),
    user,
    channel,
    thread,
    text,
    status,
    skill,
    ms: workedMs,
    tokens: tokensOf(request),
  };
}

/** A trace is a view of the request's record, so it cannot differ from what happened. */
export function traceOf(deps: ObserveDeps, stored: Request): Trace {
  const request = presentable(deps, stored);
  const routing = routingOf(request);
  const frozen = mainCallOf(request)?.frozen;
  const summary = summarise(request, deps.requests.now());
  const isOver = request.outcome || ['cancelled', 'expired'].includes(summary.status);
  const steps = stepsUnder(request, '');
  return {
    ...summary,
    version: frozen ? versionOf(frozen) : null,
    args: argsOf(request) ?? null,
    routing: routing ? describeRouting(routing) : null,
    steps: isOver ? steps.map((step) => ended(step, summary.status)) : steps,
    output: request.outcome ? abridge(plainText(request.outcome.reply), MAX_OUTPUT_LENGTH) : null,
  };
}

/** A step that waited when its request ended is never entered again, so its record still says that it waits. */
function ended(step: TraceStep, status: string): TraceStep {
  const steps = step.steps.map((inner) => ended(inner, status));
  if (step.state !== 'waiting') return { ...step, steps };
  const state = status === 'expired' ? status : 'cancelled';
  const questions = step.questions.map((each) => (each.state === 'open' ? { ...each, state } : each));
  const at = step.states.at(-1)?.at ?? step.started_at;
  return { ...step, state, states: [...step.states, { state, at }], ms: at - step.started_at, questions, steps };
}

export function describeRouting({ verdict, trail, candidates }: Routing): TraceRouting {
  const best = candidates
    .slice(0, MAX_CANDIDATES)
    .map(({ skill, score }) => ({ skill, score: score === undefined ? null : Number(score.toFixed(3)) }));
  return { verdict, layers: trail, candidates: best };
}

const versionOf = ({ version, revision }: Frozen) => [version, revision.slice(0, 8)].filter(Boolean).join('+');

function stepsUnder(request: Request, prefix: string): TraceStep[] {
  const children = Object.entries(request.steps).filter(
    ([path]) => path.startsWith(prefix) && !path.slice(prefix.length).includes('/'),
  );
  const steps = children.map(([path, record]) => describeStep(request, path, record));
  // A step that looked for something and found nothing only adds noise.
  const isEmpty = (step: TraceStep, at: number) =>
    children[at]?.[1].result === null &&
    step.tokens + step.steps.length + step.questions.length + step.remarks.length === 0;
  return steps.filter((step, at) => !isEmpty(step, at)).sort((a, b) => a.started_at - b.started_at);
}

function describeStep(request: Request, path: string, record: StepRecord): TraceStep {
  const { state, startedAt, endedAt, tokens = 0, frozen, attempts, remarks = [] } = record;
  const outcome = outcomeIn(record.result);
  const steps = stepsUnder(request, `${path}/`);
  // A card for several steps is asked in a step that has no record.
  const isOwn = ({ step }: Question) =>
    step === path ||
    (step.startsWith(`${path}/`) && !(step in request.steps) && !step.slice(path.length + 1).includes('/'));
  const isDone = [outcome, ...attempts.map((each) => each.outcome)].some((each) => each && succeeded(each));
  const ledger = attempts.map(
    ({ outcome, doubt }, at) => `attempt ${at + 1}: ${outcome?.status ?? (doubt ? `unknown (${doubt})` : 'started')}`,
  );
  const output = outcome
    ? plainText(outcome.reply)
    : record.kind === 'route' || record.kind === 'router' || !record.result
      ? null
      : JSON.stringify(record.result);
  return {
    id: path.split('/').at(-1) ?? '',
    kind: record.kind,
    state,
    states: historyOf(record).map(([state, at]) => ({ state, at })),
    started_at: startedAt,
    ms: endedAt === undefined ? null : endedAt - startedAt,
    tokens,
    call: frozen ? describeCall(frozen) : null,
    ledger:
      attempts.length === 0 ? null : isDone ? 'done' : attempts.every((each) => each.outcome) ? 'failed' : 'unknown',
    remarks: [...remarks, ...ledger],
    questions: request.questions.filter(isOwn).map(describeQuestion),
    output: output && abridge(output, MAX_OUTPUT_LENGTH),
    error: outcome?.error?.message ?? record.error ?? null,
    steps,
  };
}

export function describeCall(frozen: Frozen): NonNullable<TraceStep['call']> {
  const { skill, effect, allow, approval, given } = frozen;
  return {
    skill,
    title: captionFor(frozen),
    version: versionOf(frozen),
    effect,
    allow,
    approval: ruleOf(approval),
    args: given,
  };
}

const ruleOf = (approval: Approval | null) =>
  approval && `${approval.count} of ${approval.by.join(' or ')}${approval.self ? '' : ', not counting the requester'}`;

export function describeQuestion({ id, kind, state, askedAt = 0, expiresAt, by, votes }: Question): TraceQuestion {
  const answers = votes.map(({ user, value, reason = null, args, at }) => ({
    user,
    value: kind === 'form' && args ? JSON.stringify(args) : value,
    reason,
    at,
  }));
  return { id, kind, state, asked_at: askedAt, expires_at: expiresAt ?? null, for: by, answers };
}
