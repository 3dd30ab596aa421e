import { reasonOf } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import type { Body } from '../skill/bodies/body.ts';
import { contextFor, type Occasion } from '../skill/context.ts';
import type { SkillContext } from '../skill/define.ts';
import { isBug, type Result, resultOf, SkillError } from '../skill/result.ts';
import { scratchFor } from '../skill/scratch.ts';
import type { Skill } from '../skill/skill.ts';
import { owningErrors } from '../skill/stray-errors.ts';
import { type Activity, attachmentsOf, outcomeIn } from './record.ts';
import type { Step } from './step.ts';

/** The skill's code was still running at its time-out, at an uncaught error, or when the request was cancelled. */
export class Interrupted extends SkillError {}

export interface Invocation<T> {
  /** Rejects with `Interrupted` when the wait is over. */
  inTime: Promise<T>;
  /** Code cannot be forced to stop, and may still come to an end. */
  atLast: Promise<T>;
  /** What the code returned, which is only a part if it rests on output that was cut. */
  resultOf(returned: unknown): Result;
}

const asPartial = (result: Result): Result =>
  result.status === 'success'
    ? { ...result, status: 'partial', error: { kind: 'error', message: 'the output was too long, and was cut.' } }
    : result;

/** Calls one of a skill's functions with its context, under its time-out. */
export function invoke<T>(
  step: Step,
  skill: Skill,
  { settings }: Body,
  call: (context: SkillContext) => T | Promise<T>,
  { terms, reads = new Set() }: Partial<Pick<Occasion, 'terms' | 'reads'>> = {},
): Invocation<T> {
  const { runtime, key, lease, text } = step;
  const message = { ...step.message, text, attachments: attachmentsOf(lease.request) };
  const controller = new AbortController();
  const { signal } = controller;
  const interrupted = new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
  const timeOut = () =>
    controller.abort(new Interrupted('timeout', `It did not finish within ${skill.timeoutMs / 1000} s.`));
  const cancel = () => controller.abort(new Interrupted('error', 'It was stopped while it ran.'));
  const timer = setTimeout(timeOut, skill.timeoutMs);
  lease.cancelled.addEventListener('abort', cancel);

  const report = (activity: Activity) => {
    if (!signal.aborted) lease.activity = activity;
  };
  let isCut = false;
  const scratch = scratchFor(runtime, key);
  const previous = skill.name === lease.request.skill ? lease.request.basis?.previous : undefined;
  const context = contextFor(runtime, skill, {
    message,
    key,
    settings,
    signal,
    report,
    scratch,
    terms,
    previous,
    reads,
    onCut: () => {
      isCut = true;
    },
    results: () => resultsBeside(step),
    urgency: step.urgency('subtask'),
  });
  const crash = (error: unknown) => controller.abort(new Interrupted('error', `It crashed: ${reasonOf(error)}.`));
  const atLast = owningErrors(crash, () => call(context)).finally(() => scratch.clear());
  atLast.catch((err) => {
    if (terms && isBug(err) && !signal.aborted)
      runtime.log.error({ request_id: message.id, err }, `${skill.name} threw`);
  });
  const inTime = Promise.race([interrupted, atLast]).finally(() => {
    clearTimeout(timer);
    lease.cancelled.removeEventListener('abort', cancel);
  });
  return { inTime, atLast, resultOf: (returned) => (isCut ? asPartial(resultOf(returned)) : resultOf(returned)) };
}

/** By id, the data of the finished steps of the same chain, plan or sub-agent, unless it is only a part. */
function resultsBeside({ lease, path }: Step): JsonObject {
  const prefix = path.slice(0, path.lastIndexOf('/') + 1);
  const results = Object.entries(lease.request.steps).flatMap(([other, { result }]) => {
    const [id, outcome] = [other.slice(prefix.length), outcomeIn(result)];
    const data = outcome?.status === 'partial' ? undefined : outcome?.data;
    return other.startsWith(prefix) && !id.includes('/') && data !== undefined ? [[id, data]] : [];
  });
  return Object.fromEntries(results);
}
