import ipaddr from 'ipaddr.js';
import type { Logger } from 'pino';
import { milliseconds } from '../base/duration.ts';
import type { Secrets } from '../policy/secrets.ts';
import type { Store } from '../storage/store.ts';
import type { Model } from './model.ts';
import type { ChatSettings } from './openai.ts';
import { queued } from './queue.ts';

export const OPENAI_URL = 'https://api.openai.com/v1';
/** A local server does not look at the key. */
export const NO_KEY = 'none';
/** More requests only slow a local server down. */
const CONCURRENCY = { local: 2, hosted: 16 };

/** A server that speaks OpenAI's chat completions. */
export interface ModelServer {
  baseUrl: string;
  apiKey?: string | undefined;
  name?: string | undefined;
}

/** The registry's `model`. */
interface Tuning {
  timeout: string;
  concurrency?: number | undefined;
  temperature?: number | null | undefined;
  token_limit_field?: 'max_tokens' | 'max_completion_tokens' | undefined;
  reasoning_effort?: ChatSettings['reasoningEffort'] | undefined;
  thinking_tokens: number;
}

/** The language model behind its queue. */
export async function openModel(
  { baseUrl, apiKey = NO_KEY, name = 'default' }: ModelServer,
  tuning: Tuning,
  { store, secrets, log }: { store: Store; secrets: Secrets; log: Logger },
): Promise<Model> {
  const isOpenAi = baseUrl.startsWith(OPENAI_URL);
  const { temperature = isOpenAi ? null : 0, concurrency = CONCURRENCY[isLocal(baseUrl) ? 'local' : 'hosted'] } =
    tuning;
  const timeoutMs = milliseconds(tuning.timeout);
  const tokenLimitField = tuning.token_limit_field ?? (isOpenAi ? 'max_completion_tokens' : 'max_tokens');
  const { openAiModel } = await import('./openai.ts');
  const model = openAiModel(
    {
      baseUrl,
      apiKey,
      model: name,
      timeoutMs,
      temperature,
      tokenLimitField,
      reasoningEffort: tuning.reasoning_effort,
      thinkingTokens: tuning.thinking_tokens,
    },
    secrets,
    log,
  );
  return queued(model, store, { concurrency, maxWaitMs: timeoutMs }, log);
}

function isLocal(url: string): boolean {
  const host = new URL(url).hostname.replace(/^\[|\]$/g, '');
  return ipaddr.isValid(host)
    ? ipaddr.process(host).range() !== 'unicast'
    : /^[^.]*$|\.(local|internal|lan)$/.test(host);
}
