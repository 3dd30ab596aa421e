import { clip, type Part, visible } from '../content.ts';
import { reasonOf } from '../errors.ts';
import { mapStrings, toJson } from '../json.ts';
import { type Result, resultOf, resultOfError } from '../skill/result.ts';
import { wordData, wordResult } from '../skill/wording.ts';
import type { Cleared } from './authorize.ts';
import { type Invocation, invoke } from './invoke.ts';
import type { Outcome } from './record.ts';
import type { Step } from './step.ts';

/** Keeps one long result from flooding a channel. The data is kept whole. */
const MAX_REPLY_LENGTH = 16_000;

export function start(step: Step, { skill, body, frozen }: Cleared): Invocation<unknown> {
  return invoke(step, skill, body, (context) => body.run(structuredClone(frozen.action), context));
}

/** Runs an action that has no effects, so that a doubt about it is only a failure. */
export async function execute(step: Step, cleared: Cleared): Promise<Outcome> {
  try {
    return conclude(step, cleared, resultOf(await start(step, cleared).inTime));
  } catch (error) {
    step.stopIfCalledOff();
    return conclude(step, cleared, resultOfError(error));
  }
}

/** Validates, words and masks what a skill gave. Never throws: by now the effect has happened. */
export function conclude({ runtime, message }: Step, cleared: Cleared, result: Result): Outcome {
  const { name } = cleared.skill;
  try {
    const { secrets } = runtime;
    const outcome = outcomeFrom(result, cleared, message.id, (data) => secrets.mask(toJson(data)));
    const error = outcome.error && { ...outcome.error, message: secrets.mask(outcome.error.message) };
    return { ...outcome, error, reply: clip(mapStrings(secrets.mask(outcome.reply), visible), MAX_REPLY_LENGTH) };
  } catch (error) {
    runtime.log.error({ request_id: message.id }, `${name} gave a result that cannot be used: ${reasonOf(error)}`);
    const reply = [`${name} ran, but its result was not what it declares (request ${message.id}).`];
    return { status: 'failed', confidence: 0, reply };
  }
}

function outcomeFrom(
  result: Result,
  { skill, body, frozen }: Cleared,
  requestId: string,
  clean: typeof toJson,
): Outcome {
  const error = result.error ?? undefined;
  if (result.status === 'failed') {
    const data = clean(result.data);
    const cause = error?.message.replace(/\.$/, '') ?? 'it gave no reason';
    const refused = error?.kind === 'refused';
    const sentence = refused ? `${cause}.` : `${skill.name} failed: ${cause} (request ${requestId}).`;
    const reply = [sentence, ...wordData(data)];
    return { status: refused ? 'refused' : 'failed', confidence: result.confidence ?? 0, data, error, reply };
  }
  const checked = body.output?.check(result.data) ?? { ok: true, value: result.data };
  if (!checked.ok) throw new Error(checked.problems.map((problem) => problem.message).join('; '));
  const data = clean(checked.value);
  const words = wordResult(skill, body, frozen.args, data).filter((part) => typeof part !== 'string' || part.trim());
  const caveat: Part[] = result.status === 'partial' ? [`Only partly done${error ? `: ${error.message}` : '.'}`] : [];
  const reply = [...words, ...caveat];
  const status = result.status === 'partial' ? 'partial' : 'done';
  return { status, confidence: result.confidence ?? 1, data, error, reply: reply.length > 0 ? reply : ['Done.'] };
}
