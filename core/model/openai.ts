import type { Logger } from 'pino';
import { reasonOf } from '../base/errors.ts';
import { digest, toJson } from '../base/json.ts';
import type { Secrets } from '../policy/secrets.ts';
import { tokensIn } from './budget.ts';
import { completionOf } from './completion.ts';
import { post, Refused } from './endpoint.ts';
import type { Answer, Model, Prompt } from './model.ts';
import { Drafts, withoutThinking } from './thinking.ts';

/** A model that is down is left alone for a while, so that not every message waits for its time-out. */
const FAILURES_BEFORE_REST = 3;
const REST_MS = 60_000;

export interface ChatSettings {
  baseUrl: string;
  apiKey: string;
  model: string;
  timeoutMs: number;
  /** Null leaves it out, as some reasoning models demand. */
  temperature: number | null;
  tokenLimitField: 'max_tokens' | 'max_completion_tokens';
  reasoningEffort: string | undefined;
  /** Added to each cap once the model is known to think, since that counts against it. */
  thinkingTokens: number;
}

/** The server is up, and its answer is of no use. */
class Unusable extends Error {}

const isBadRequest = (error: unknown): error is Refused => error instanceof Refused && error.status === 400;

/** What a model has shown of its ways. */
interface Habits {
  thinks: boolean;
  drafts: Drafts;
  /** The digests of the schemas that the server would not take. */
  refused: Set<string>;
}

/** Any server that speaks OpenAI's chat completions. Its answers are without their thinking. */
export function openAiModel(settings: ChatSettings, secrets: Secrets, log: Logger): Model {
  const { baseUrl, timeoutMs, temperature, tokenLimitField, reasoningEffort, thinkingTokens } = settings;
  const known = new Map<string, Habits>();
  let failures = 0;
  let failedAt = 0;

  function habitsOf(model: string): Habits {
    const thinks = tokenLimitField === 'max_completion_tokens' || (reasoningEffort ?? 'none') !== 'none';
    const habits = known.get(model) ?? { thinks, drafts: new Drafts(), refused: new Set() };
    known.set(model, habits);
    return habits;
  }

  async function call(prompt: Prompt, habits: Habits, hasRoom: boolean) {
    const { name, turns, schema, maxTokens, signal, onText, seed, model = settings.model } = prompt;
    const sendsSchema = schema && !habits.refused.has(digest(schema));
    const body = {
      model,
      messages: toJson(secrets.mask(turns)),
      ...(sendsSchema && {
        response_format: { type: 'json_schema', json_schema: { name, schema, strict: true } } as const,
      }),
      [tokenLimitField]: maxTokens + (hasRoom ? thinkingTokens : 0),
      ...(temperature !== null && { temperature: prompt.temperature ?? temperature }),
      ...(reasoningEffort && { reasoning_effort: reasoningEffort }),
      ...(seed !== undefined && { seed }),
    };
    // For both tries, and for a body that stalls.
    const deadline = AbortSignal.timeout(1.5 * timeoutMs);
    const show = onText && ((soFar: string) => onText(habits.drafts.shownOf(soFar)));
    try {
      const stop = AbortSignal.any([deadline, ...(signal ? [signal] : [])]);
      return await completionOf((sent) => post(settings, 'chat/completions', sent, timeoutMs, stop), body, show);
    } catch (error) {
      const isAboutSchema = isBadRequest(error) && /response_format|schema/i.test(error.message);
      if (!sendsSchema || !isAboutSchema) throw deadline.aborted ? deadline.reason : error;
      log.warn(`The model's server refused a schema, so only the prompt gives it: ${reasonOf(error)}`);
      habits.refused.add(digest(schema));
      return call(prompt, habits, hasRoom);
    }
  }

  async function answer(prompt: Prompt, isRetry = false): Promise<Answer> {
    const { turns, schema, maxTokens, meter, model = settings.model } = prompt;
    const habits = habitsOf(model);
    const hadRoom = habits.thinks || isRetry;
    const { text: raw, finish, usage } = await call(prompt, habits, hadRoom);
    const promptTokens = usage?.prompt_tokens ?? tokensIn(JSON.stringify(turns));
    meter?.(promptTokens + (usage?.completion_tokens ?? tokensIn(raw)));
    const text = withoutThinking(raw);
    habits.thinks ||= text !== raw.trim();

    if (finish === 'content_filter') throw new Unusable('the server filtered its answer out');
    if (finish !== 'length') {
      if (!text) throw new Unusable('its answer was empty');
      if (!schema) habits.drafts.learn(raw);
      return { text, promptTokens };
    }
    // Some servers do not say that it thought, but then too little of an answer has used up the cap.
    const isShort = tokensIn(text) < maxTokens / 2;
    habits.thinks ||= isShort;
    const wasThinking = isShort || (!text.startsWith('{') && habits.drafts.mayBeThinking(raw));
    if (wasThinking && !hadRoom) return answer(prompt, true);
    if (wasThinking) {
      const advice = 'Set model.reasoning_effort to none or low, or raise model.thinking_tokens.';
      throw new Unusable(`its thinking used up ${maxTokens + thinkingTokens} tokens. ${advice}`);
    }
    log.warn(`The model's answer to "${prompt.name}" was cut at its limit of tokens`);
    return { text: `${text}…`, promptTokens, isCut: true };
  }

  return {
    id: digest([baseUrl, settings.model]).slice(0, 12),
    async complete(prompt) {
      if (failures >= FAILURES_BEFORE_REST && Date.now() - failedAt < REST_MS) return undefined;
      try {
        const result = await answer(prompt);
        failures = 0;
        return result;
      } catch (error) {
        if (prompt.signal?.aborted) return undefined;
        log.warn(`The model did not answer, so I went on without it: ${reasonOf(error)}`);
        // These are about this one prompt.
        if (!(isBadRequest(error) || error instanceof Unusable)) [failures, failedAt] = [failures + 1, Date.now()];
        return undefined;
      }
    },
  };
}
