import { digest } from '../json.ts';
import { hasEffects } from '../policy/rules.ts';
import { advance } from '../request/advance.ts';
import { answer } from '../request/answer.ts';
import { type Frozen, type Outcome, openQuestions, outcomeIn, type Request } from '../request/record.ts';
import { create, keyOf, newRequest, read } from '../request/storage.ts';
import type { Runtime } from '../runtime.ts';
import { shapeOf } from './shape.ts';
import { traceOf } from './trace.ts';
import type { Trace } from './types.ts';

const MAX_QUESTIONS = 20;

export interface Replay {
  request_id: string;
  same: boolean;
  differences: Partial<Record<'route' | 'args' | 'version' | 'result', { before: unknown; after: unknown }>>;
  before: Trace;
  after: Trace;
}

/**
 * Runs a recorded request again, with the answers that people gave. `stage` must have a store of its own and no
 * platform. A step that has effects, or had them, is not run: it returns what was recorded.
 */
export async function replay(stage: Runtime, recorded: Request): Promise<Replay> {
  const { message, basis, steps } = recorded;
  const offset = recorded.receivedAt - stage.now();
  const runtime: Runtime = {
    ...stage,
    now: () => Math.floor(stage.now() + offset),
    standIn: (path, frozen) => standIn(recorded, path, frozen),
  };
  // What the message meant in its thread is taken as it was, since the thread is not played again.
  const conversation: Request['steps'] = steps.conversation ? { conversation: steps.conversation } : {};
  await create(runtime, { ...newRequest(runtime, message, false), basis, steps: conversation });

  let request: Request | undefined;
  for (let turn = 0; turn < MAX_QUESTIONS; turn++) {
    await advance(runtime, keyOf(message.id));
    request = (await read(runtime, keyOf(message.id)))?.request;
    const [open] = request ? openQuestions(request) : [];
    const vote = recorded.questions
      .find(({ step, topic }) => step === open?.step && topic === open.topic)
      ?.votes.at(-1);
    if (!open || !vote || (await answer(runtime, open.id, vote)).kind !== 'accepted') break;
  }
  if (!request) throw new Error(`The replay of ${message.id} left no record`);

  const [before, after] = [traceOf(runtime, recorded), traceOf(runtime, request)];
  const routeOf = ({ skill, routing }: Trace) => ({
    skill,
    verdict: routing?.verdict ?? null,
    layer: routing?.layers.at(-1)?.layer ?? null,
  });
  const aspects = { route: routeOf, args: ({ args }: Trace) => args, version: ({ version }: Trace) => version };
  const pairs = [
    ...Object.entries(aspects).map(([name, of]) => [name, { before: of(before), after: of(after) }] as const),
    ['result', { before: resultOf(runtime, recorded, before), after: resultOf(runtime, request, after) }] as const,
  ];
  const differences = Object.fromEntries(pairs.filter(([, pair]) => digest([pair.before]) !== digest([pair.after])));
  return { request_id: message.id, same: Object.keys(differences).length === 0, differences, before, after };
}

/** The data if there is any, since the words around it may hold a time or the ledger's own lines. */
function resultOf({ secrets, registry }: Runtime, { outcome }: Request, { status, output }: Trace) {
  const data = registry.trace.content === 'shape' ? shapeOf(outcome?.data) : secrets.mask(outcome?.data ?? null);
  return data === null ? { status, output } : { status, data };
}

function standIn({ steps }: Request, path: string, { skill, effect, approval }: Frozen): Outcome | undefined {
  const earlier = steps[path]?.frozen?.skill === skill ? steps[path] : undefined;
  if (!hasEffects(effect) && !approval && !earlier?.attempts.length) return undefined;
  return (
    outcomeIn(earlier?.result) ?? {
      status: 'cancelled',
      reply: [`${skill} would be next. It has no recorded result, and a replay causes no effect.`],
    }
  );
}
