import { digest } from '../base/json.ts';
import { shapeOf } from '../base/shape-of.ts';
import type { Trace } from '../base/trace.ts';
import { openQuestions } from '../engine/record.ts';
import { keyOf } from '../engine/records.ts';
import { type AnswerDeps, answer } from '../gate/answer.ts';
import { hasEffects } from '../policy/rules.ts';
import { type Frozen, type Outcome, outcomeIn, type Request } from '../request/record.ts';
import { newRequest } from '../request/requests.ts';
import type { ObserveDeps } from './deps.ts';
import { traceOf } from './trace.ts';

const MAX_QUESTIONS = 20;

export interface Replay {
  request_id: string;
  same: boolean;
  differences: Partial<Record<'route' | 'args' | 'version' | 'result', { before: unknown; after: unknown }>>;
  before: Trace;
  after: Trace;
}

/** A core with a store of its own and no platform, whose gate runs no effect. */
export type Stage = ObserveDeps & AnswerDeps;

/** Runs a recorded request again, with the answers that people gave. */
export async function replay(deps: Stage, recorded: Request): Promise<Replay> {
  const { origin, input, basis } = recorded;
  // What the message meant in its thread is taken as it was, since the thread is not played again.
  const steps = Object.fromEntries(Object.entries(recorded.steps).filter(([, { kind }]) => kind === 'conversation'));
  await deps.requests.create({ ...newRequest(origin, input, deps.requests.now()), basis, steps });

  let request: Request | undefined;
  for (let turn = 0; turn < MAX_QUESTIONS; turn++) {
    await deps.requests.advance(keyOf(origin.id));
    request = await deps.requests.byId(origin.id);
    const [open] = request ? openQuestions(request) : [];
    const vote = recorded.questions
      .find(({ step, topic }) => step === open?.step && topic === open.topic)
      ?.votes.at(-1);
    if (!open || !vote || (await answer(deps, open.id, vote)).kind !== 'accepted') break;
  }
  if (!request) throw new Error(`The replay of ${origin.id} left no record`);

  const [before, after] = [traceOf(deps, recorded), traceOf(deps, request)];
  const routeOf = ({ skill, routing }: Trace) => ({
    skill,
    verdict: routing?.verdict ?? null,
    layer: routing?.layers.at(-1)?.layer ?? null,
  });
  const aspects = { route: routeOf, args: ({ args }: Trace) => args, version: ({ version }: Trace) => version };
  const pairs = [
    ...Object.entries(aspects).map(([name, of]) => [name, { before: of(before), after: of(after) }] as const),
    ['result', { before: resultOf(deps, recorded, before), after: resultOf(deps, request, after) }] as const,
  ];
  const differences = Object.fromEntries(pairs.filter(([, pair]) => digest([pair.before]) !== digest([pair.after])));
  return { request_id: origin.id, same: Object.keys(differences).length === 0, differences, before, after };
}

/** The data if there is any, since the words around it may hold a time or the ledger's own lines. */
function resultOf({ secrets, config: { registry } }: ObserveDeps, { outcome }: Request, { status, output }: Trace) {
  const data = registry.trace.content === 'shape' ? shapeOf(outcome?.data) : secrets.mask(outcome?.data ?? null);
  return data === null ? { status, output } : { status, data };
}

/** A step that has effects, or had them, is not run: it returns what was recorded. */
export function standIn({ steps }: Request, path: string, { skill, effect, approval }: Frozen): Outcome | undefined {
  const earlier = steps[path]?.frozen?.skill === skill ? steps[path] : undefined;
  if (!hasEffects(effect) && !approval && !earlier?.attempts.length) return undefined;
  return (
    outcomeIn(earlier?.result) ?? {
      status: 'cancelled',
      reply: [`${skill} would be next. It has no recorded result, and a replay causes no effect.`],
    }
  );
}
