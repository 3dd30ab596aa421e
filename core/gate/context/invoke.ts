import { reasonOf } from '../../base/errors.ts';
import { SkillError } from '../../base/skill-error.ts';
import type { Activity } from '../../engine/record.ts';
import type { Body } from '../../skill/bodies/body.ts';
import type { SkillContext } from '../../skill/define.ts';
import { isBug, type Result, resultOf } from '../../skill/result.ts';
import type { Skill } from '../../skill/skill.ts';
import type { GateStep } from '../deps.ts';
import { Context, type Occasion } from './context.ts';
import { scratchFor } from './scratch.ts';
import { owningErrors } from './stray-errors.ts';

/** The skill's code was still running at its time-out, at an uncaught error, or when the request was cancelled. */
export class Interrupted extends SkillError {}

export interface Invocation<T> {
  /** Rejects with `Interrupted` when the wait is over. */
  inTime: Promise<T>;
  /** Code cannot be forced to stop, and may still come to an end. */
  atLast: Promise<T>;
  /** What the code returned. It is partial if it depends on output that was cut. */
  resultOf(returned: unknown): Result;
}

const asPartial = (result: Result): Result =>
  result.status === 'success'
    ? {
        ...result,
        status: 'partial',
        error: { kind: 'error', message: 'it ran to its end, but its output was too long to keep whole.' },
      }
    : result;

/** Calls one of a skill's functions with its context, under its time-out. */
export function invoke<T>(
  step: GateStep,
  skill: Skill,
  { settings }: Body,
  call: (context: SkillContext) => T | Promise<T>,
  { terms, reads = new Set() }: Partial<Pick<Occasion, 'terms' | 'reads'>> = {},
): Invocation<T> {
  const { deps, origin } = step;
  const controller = new AbortController();
  const { signal } = controller;
  const interrupted = new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
  const timeOut = () =>
    controller.abort(new Interrupted('timeout', `It did not finish within ${skill.timeoutMs / 1000} s.`));
  const cancel = () => controller.abort(new Interrupted('error', 'It was stopped while it ran.'));
  const timer = setTimeout(timeOut, skill.timeoutMs);
  step.cancelled.addEventListener('abort', cancel);

  const report = (activity: Activity) => {
    if (!signal.aborted) step.report(activity);
  };
  let isCut = false;
  const scratch = scratchFor(deps.host.scratchFolder, step.key);
  const context = new Context(step, skill, {
    settings,
    signal,
    report,
    scratch,
    terms,
    reads,
    onCut: () => {
      isCut = true;
    },
  });
  const crash = (error: unknown) => controller.abort(new Interrupted('error', `It crashed: ${reasonOf(error)}.`));
  const atLast = owningErrors(crash, () => call(context)).finally(() => scratch.clear());
  atLast.catch((err) => {
    if (terms && isBug(err) && !signal.aborted) deps.log.error({ request_id: origin.id, err }, `${skill.name} threw`);
  });
  const inTime = Promise.race([interrupted, atLast]).finally(() => {
    clearTimeout(timer);
    step.cancelled.removeEventListener('abort', cancel);
  });
  return { inTime, atLast, resultOf: (returned) => (isCut ? asPartial(resultOf(returned)) : resultOf(returned)) };
}
