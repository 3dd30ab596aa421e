import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { median } from '../recall/algebra.ts';
import type { Routing } from '../routing.ts';

const MISTAKES_SHOWN = 10;

export interface Trial {
  text: string;
  expected: string | null;
  routing: Routing;
  ms: number;
  modelCalls: number;
  promptTokens: number;
  /** Undefined if the case has no arguments to fill. */
  argsRight?: boolean | undefined;
  args?: JsonObject;
  /** Given the right skill, a question or an objection would stand in the way. */
  isObstructed?: boolean;
}

export const SHARES = [
  'top1',
  'top5',
  'accuracy',
  'out_of_scope_recall',
  'auto_share',
  'auto_precision',
  'args_accuracy',
  'done',
] as const;

/** A share is null where no case could show it. */
export function scoresOf(trials: Trial[]) {
  const inScope = trials.filter((trial) => trial.expected !== null);
  const unasked = (trial: Trial) => trial.routing.verdict === 'sure';
  const among = (count: number, { routing, expected }: Trial) =>
    routing.candidates.slice(0, count).some(({ skill }) => skill === expected);
  const mean = (some: Trial[], value: (trial: Trial) => number | boolean | undefined) =>
    some.length > 0 ? round(some.reduce((sum, trial) => sum + Number(value(trial)), 0) / some.length) : null;
  return {
    cases: trials.length,
    top1: mean(inScope, (trial) => among(1, trial)),
    top5: mean(inScope, (trial) => among(5, trial)),
    accuracy: mean(inScope, (trial) => among(unasked(trial) ? 1 : trial.routing.choices, trial)),
    out_of_scope_recall: mean(
      trials.filter((trial) => trial.expected === null),
      (trial) => !unasked(trial),
    ),
    auto_share: mean(inScope, (trial) => unasked(trial) && among(1, trial)),
    auto_precision: mean(trials.filter(unasked), (trial) => among(1, trial)),
    args_accuracy: mean(
      trials.filter((trial) => trial.argsRight !== undefined),
      (trial) => trial.argsRight,
    ),
    done: mean(
      inScope,
      (trial) => unasked(trial) && among(1, trial) && !trial.isObstructed && trial.argsRight !== false,
    ),
    model_calls: mean(trials, (trial) => trial.modelCalls),
    prompt_tokens: mean(trials, (trial) => trial.promptTokens),
    p50_ms: round(median(trials.map((trial) => trial.ms)) ?? 0),
    confused: confusionsIn(trials),
    misread: trials
      .filter(({ argsRight }) => argsRight === false)
      .slice(0, MISTAKES_SHOWN)
      .map(({ text, args }) => ({ text, args })),
  };
}
export type Scores = ReturnType<typeof scoresOf>;

const round = (value: number) => Number(value.toFixed(4));

/** The commonest pairs of the right skill and the one that came first. */
function confusionsIn(trials: Trial[]) {
  const pairs = new Map<string, { expected: string | null; got: string | null; count: number; example: string }>();
  for (const { text, expected, routing } of trials) {
    const stands = expected === null ? routing.verdict === 'sure' : routing.verdict !== 'none';
    const got = stands ? (routing.candidates[0]?.skill ?? null) : null;
    if (got === expected) continue;
    const pair = pairs.get(`${expected} ${got}`) ?? { expected, got, count: 0, example: text };
    pairs.set(`${expected} ${got}`, { ...pair, count: pair.count + 1 });
  }
  return [...pairs.values()].sort((a, b) => b.count - a.count).slice(0, MISTAKES_SHOWN);
}

/** Whether every argument is one of its accepted values, and there is no other. Case and spacing do not count. */
export function argumentsFit(args: Json, accepted: Record<string, Json>): boolean {
  if (!isObject(args) || Object.keys(args).some((name) => !Object.hasOwn(accepted, name))) return false;
  return Object.entries(accepted).every(([name, values]) =>
    (Array.isArray(values) ? values : [values]).some((value) => same(args[name] ?? '', value)),
  );
}

function same(given: Json, wanted: Json): boolean {
  if (isObject(wanted)) return argumentsFit(given, wanted);
  if (Array.isArray(wanted)) {
    return (
      Array.isArray(given) &&
      given.length === wanted.length &&
      wanted.every((item, at) => same(given[at] ?? null, item))
    );
  }
  const plain = (value: Json) => (typeof value === 'string' ? value.toLowerCase().replace(/\s/g, '') : value);
  return plain(given) === plain(wanted ?? '');
}
