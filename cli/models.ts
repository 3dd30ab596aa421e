import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import ipaddr from 'ipaddr.js';
import { milliseconds } from '../core/duration.ts';
import { ConfigError } from '../core/errors.ts';
import { DEFAULT_ENCODERS } from '../core/model/encoder/encoder.ts';
import type { Model } from '../core/model/model.ts';
import { queued } from '../core/model/queue.ts';
import { Recall } from '../core/routing/recall/recall.ts';
import type { Registry } from '../core/skill/registry.ts';
import type { Store } from '../core/storage/store.ts';
import { progressBar } from './progress-bar.ts';
import { PACKAGE_ROOT, type Setup } from './project.ts';

const OPENAI_URL = 'https://api.openai.com/v1';
/** More requests only slow a local server down. */
const CONCURRENCY = { local: 2, hosted: 16 };
/** The client insists on a key. A local server does not look at it. */
const NO_KEY = 'none';

/** The language model behind its queue, if one is set. */
export async function openModel(
  { environment, secrets, log }: Setup,
  options: Registry['model'],
  store: Store,
): Promise<Model | undefined> {
  const { OPENAI_API_KEY, OPENAI_BASE_URL, OPENAI_MODEL } = environment;
  if (!OPENAI_API_KEY && !OPENAI_BASE_URL) return undefined;
  const baseUrl = OPENAI_BASE_URL ?? OPENAI_URL;
  const isOpenAi = baseUrl.startsWith(OPENAI_URL);
  if (isOpenAi && !OPENAI_MODEL)
    throw new ConfigError('OPENAI_API_KEY is set without OPENAI_MODEL. Name the model to use.');
  const { temperature = isOpenAi ? null : 0, concurrency = CONCURRENCY[isLocal(baseUrl) ? 'local' : 'hosted'] } =
    options;
  const timeoutMs = milliseconds(options.timeout);
  const tokenLimitField = options.token_limit_field ?? (isOpenAi ? 'max_completion_tokens' : 'max_tokens');
  const settings = {
    baseUrl,
    apiKey: OPENAI_API_KEY ?? NO_KEY,
    model: OPENAI_MODEL ?? 'default',
    timeoutMs,
    temperature,
    tokenLimitField,
  };
  const { openAiModel } = await import('../core/model/openai.ts');
  return queued(openAiModel(settings, secrets, log), store, { concurrency, maxWaitMs: timeoutMs }, log);
}

function isLocal(url: string): boolean {
  const host = new URL(url).hostname.replace(/^\[|\]$/g, '');
  return ipaddr.isValid(host)
    ? ipaddr.process(host).range() !== 'unicast'
    : /^[^.]*$|\.(local|internal|lan)$/.test(host);
}

export function createRecall({ home, environment, variables, secrets, log }: Setup): Recall {
  const { SKILLBOT_EMBEDDINGS, SKILLBOT_EMBEDDINGS_URL, SKILLBOT_CACHE_DIR, OPENAI_BASE_URL, OPENAI_API_KEY } =
    environment;
  const wanted = SKILLBOT_EMBEDDINGS?.split(',').map((name) => name.trim()) ?? DEFAULT_ENCODERS;
  const isFolder = (name: string) => name.startsWith('.') || existsSync(resolve(home, name));
  const cache = resolve(
    home,
    SKILLBOT_CACHE_DIR ?? join(variables.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'skillbot'),
  );
  const settings = {
    names: wanted.filter((name) => name && name !== 'off').map((name) => (isFolder(name) ? resolve(home, name) : name)),
    hubUrl: environment.HF_ENDPOINT.replace(/\/$/, ''),
    cacheFolder: cache,
    // The key belongs to the chat model's server, and goes to no other.
    endpoint: SKILLBOT_EMBEDDINGS_URL
      ? { baseUrl: SKILLBOT_EMBEDDINGS_URL, apiKey: environment.SKILLBOT_EMBEDDINGS_KEY ?? NO_KEY }
      : { baseUrl: OPENAI_BASE_URL ?? OPENAI_URL, apiKey: OPENAI_API_KEY ?? NO_KEY },
  };
  const listener = { progress: progressBar(log), warn: (message: string) => log.warn(message) };
  return new Recall(join(PACKAGE_ROOT, 'dist/core/routing/recall/thread.js'), settings, listener, (text) =>
    secrets.mask(text),
  );
}
