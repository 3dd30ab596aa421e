import OpenAI from 'openai';
import type { Logger } from 'pino';
import { reasonOf } from '../errors.ts';
import type { Secrets } from '../policy/secrets.ts';
import type { Model } from './model.ts';

/** Reasoning counts against the cap on OpenAI's own models. */
const REASONING_ALLOWANCE = 2000;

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
  return {
    async complete({ name, turns, schema, maxTokens, signal }) {
      try {
        const completion = await client.chat.completions.create(
          {
            model,
            messages: secrets.mask(turns),
            response_format: { type: 'json_schema', json_schema: { name, schema, strict: true } },
            [tokenLimitField]: maxTokens + (tokenLimitField === 'max_tokens' ? 0 : REASONING_ALLOWANCE),
            ...(temperature !== null && { temperature }),
          },
          // The client's own time-out ends with the headers, and would wait on a stalled body for ever.
          { signal: AbortSignal.any([AbortSignal.timeout(2 * timeoutMs), ...(signal ? [signal] : [])]) },
        );
        return completion.choices[0]?.message.content ?? '';
      } catch (error) {
        if (!signal?.aborted) log.warn(`The model did not answer, so I went on without it: ${reasonOf(error)}`);
        return undefined;
      }
    },
  };
}
