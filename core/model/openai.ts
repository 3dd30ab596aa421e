import OpenAI from 'openai';
import type { Logger } from 'pino';
import { reasonOf } from '../base/errors.ts';
import { digest } from '../base/json.ts';
import type { Secrets } from '../policy/secrets.ts';
import { tokensIn } from './budget.ts';
import type { Model } from './model.ts';

/** Reasoning counts against the cap on OpenAI's own models. */
const REASONING_ALLOWANCE = 2000;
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
}

/** Any server that speaks OpenAI's chat completions. */
export function openAiModel(settings: ChatSettings, secrets: Secrets, log: Logger): Model {
  const { baseUrl, apiKey, model, timeoutMs, temperature, tokenLimitField } = settings;
  const client = new OpenAI({ baseURL: baseUrl, apiKey, timeout: timeoutMs, maxRetries: 1 });
  let failures = 0;
  let failedAt = 0;
  return {
    id: digest([baseUrl, model]).slice(0, 12),
    async complete({ name, turns, schema, maxTokens, signal, onText, seed, meter, ...own }) {
      if (failures >= FAILURES_BEFORE_REST && Date.now() - failedAt < REST_MS) return undefined;
      // The client's own time-out ends with the headers, and would wait on a stalled body for ever.
      const deadline = AbortSignal.timeout(1.5 * timeoutMs);
      try {
        const body = {
          model: own.model ?? model,
          messages: secrets.mask(turns),
          ...(schema && {
            response_format: { type: 'json_schema', json_schema: { name, schema, strict: true } } as const,
          }),
          [tokenLimitField]: maxTokens + (tokenLimitField === 'max_tokens' ? 0 : REASONING_ALLOWANCE),
          ...(temperature !== null && { temperature: own.temperature ?? temperature }),
          ...(seed !== undefined && { seed }),
        };
        const options = { signal: AbortSignal.any([deadline, ...(signal ? [signal] : [])]) };
        // The helper throws for a stream that ends before its finish_reason, as a plain loop over it would not.
        const completion = await (onText
          ? client.chat.completions
              .stream({ ...body, stream_options: { include_usage: true } }, options)
              .on('content', (_, soFar) => onText(soFar))
              .finalChatCompletion()
          : client.chat.completions.create(body, options));
        failures = 0;
        const text = completion.choices[0]?.message.content ?? '';
        const { prompt_tokens = tokensIn(JSON.stringify(turns)), completion_tokens = tokensIn(text) } =
          completion.usage ?? {};
        meter?.(prompt_tokens + completion_tokens);
        return { text, promptTokens: prompt_tokens };
      } catch (error) {
        if (signal?.aborted) return undefined;
        log.warn(
          `The model did not answer, so I went on without it: ${reasonOf(deadline.aborted ? deadline.reason : error)}`,
        );
        // A 400 is about this one prompt.
        if (!(error instanceof OpenAI.BadRequestError)) [failures, failedAt] = [failures + 1, Date.now()];
        return undefined;
      }
    },
  };
}
