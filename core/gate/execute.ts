import { setTimeout as sleep } from 'node:timers/promises';
import { klona } from 'klona/json';
import { abridge, clip, line, note, type Part, plainText, visible } from '../base/content.ts';
import { reasonOf } from '../base/errors.ts';
import { type Json, mapStrings, toJson } from '../base/json.ts';
import { hasEffects } from '../policy/rules.ts';
import { captionFor, type Frozen, type Outcome } from '../request/record.ts';
import type { Body } from '../skill/bodies/body.ts';
import { type Failure, type Result, resultOfError } from '../skill/result.ts';
import { showData } from '../skill/show-data.ts';
import { wordResult } from '../skill/wording.ts';
import { cached } from './cache.ts';
import { type Invocation, invoke } from './context/invoke.ts';
import type { Cleared, GateStep } from './deps.ts';

/** Keeps a record small. The data is kept whole. */
const MAX_REPLY_LENGTH = 1_000_000;

const MAX_AUDITED_READ = 500;
/** Two more tries. A time-out gets none, since the person has waited long enough. */
const RETRY_PAUSES_MS = [250, 1000];

export function start(
  step: GateStep,
  { skill, body, frozen }: Cleared,
  reads = new Set<string>(),
): Invocation<unknown> {
  return invoke(step, skill, body, (context) => body.run(klona(frozen.action), context), {
    terms: frozen,
    reads,
  });
}

/** Runs an action that has no effects, so that a doubt about it is only a failure, and a read can be tried again. */
export function execute(step: GateStep, cleared: Cleared): Promise<Outcome> {
  const { skill, effect, preview } = cleared.frozen;
  if (effect === 'read')
    step.audit({ event: 'read', skill, step: step.path, detail: abridge(preview, MAX_AUDITED_READ) });
  return cached(step, cleared, async (reads) => {
    for (const pauses = cleared.frozen.effect === 'read' ? [...RETRY_PAUSES_MS] : []; ; ) {
      const { inTime, resultOf } = start(step, cleared, reads);
      const result = withoutDoubt(await inTime.then(resultOf, resultOfError));
      if (result.status === 'failed') step.stopIfCancelled();
      const mayMend = result.status === 'failed' && result.error?.kind === 'unavailable';
      if (!mayMend || pauses.length === 0) return conclude(step, cleared, result);
      step.remark(`tried again after: ${result.error?.kind}`);
      await sleep(pauses.shift());
    }
  });
}

/** Validates, words and masks what a skill gave. Never throws: by now the effect has happened. */
export function conclude(step: GateStep, cleared: Cleared, result: Result): Outcome {
  const { deps, origin } = step;
  const { secrets } = deps;
  const { name } = cleared.skill;
  const error = result.error ? { ...result.error, message: secrets.mask(result.error.message) } : undefined;
  try {
    const data = secrets.mask(toJson(result.status === 'failed' ? result.data : validated(cleared.body, result.data)));
    const status = statusOf(result);
    const words =
      result.status === 'failed' ? failureWords(step, cleared.frozen, error, data) : successWords(step, cleared, data);
    const caveat = status === 'partial' ? [`Only partly done${error ? `: ${error.message}` : '.'}`] : [];
    const reply = clip(mapStrings(secrets.mask(words), visible), MAX_REPLY_LENGTH).concat(caveat);
    return { status, confidence: result.confidence ?? (result.status === 'failed' ? 0 : 1), data, error, reply };
  } catch (fault) {
    deps.log.error({ request_id: origin.id }, `${name} gave a result that cannot be used: ${reasonOf(fault)}`);
    const reply = [`${name} ran, but its result was not what it declares (request ${origin.id}).`];
    // Reporting an effect as failed would make the person ask for it again.
    const happened = hasEffects(cleared.frozen.effect) && result.status !== 'failed';
    return happened ? { status: statusOf(result), reply } : { status: 'failed', confidence: 0, reply };
  }
}

const withoutDoubt = (result: Result): Result =>
  result.error?.kind === 'unknown' ? { ...result, error: { ...result.error, kind: 'unavailable' } } : result;

function statusOf({ status, error }: Result): Outcome['status'] {
  if (status === 'failed') return error?.kind === 'refused' ? 'refused' : 'failed';
  return status === 'success' ? 'done' : 'partial';
}

function validated({ output }: Body, data: unknown): unknown {
  const checked = output?.check(data) ?? { ok: true, value: data };
  if (checked.ok) return checked.value;
  throw new Error(checked.problems.map((problem) => problem.message).join('; '));
}

function failureWords({ origin }: GateStep, frozen: Frozen, error: Failure | undefined, data: Json): Part[] {
  const cause = error?.message.replace(/\.$/, '') ?? 'it gave no reason';
  if (error?.kind === 'refused') return [`${cause}.`, ...showData(data)];
  return [`“${captionFor(frozen)}” failed: ${cause}.`, ...showData(data), note`(request ${origin.id})`];
}

/** A fault in the wording does not undo a success. */
function successWords({ deps, origin }: GateStep, { skill, body, frozen }: Cleared, data: Json): Part[] {
  let words: Part[] | undefined;
  try {
    words = wordResult(skill, body, frozen.args, data);
  } catch (error) {
    deps.log.error({ request_id: origin.id }, `The reply of ${skill.name} is broken: ${reasonOf(error)}`);
  }
  const said = (words ?? showData(data)).filter((part) => plainText([part]).trim());
  if (!hasEffects(frozen.effect)) return said.length > 0 ? said : ['Done.'];
  // Bare fields do not say what was done, and "Ok: yes" adds nothing to that.
  const news = said.filter((part) => !/^(Ok|Success): yes$/.test(plainText([part])));
  const [first] = news;
  const speaksForItself = first && (words || typeof first === 'string' || 'code' in first);
  return speaksForItself ? said : [line`Done: ${{ strong: captionFor(frozen) }}`, ...news];
}
