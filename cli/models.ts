import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { ConfigError } from '../core/base/errors.ts';
import type { EncoderSettings } from '../core/model/encoder/encoder.ts';
import { DEFAULT_ENCODERS } from '../core/model/encoder/encoder.ts';
import type { ModelServer } from '../core/model/open.ts';
import { NO_KEY, OPENAI_URL } from '../core/model/open.ts';
import { Recall } from '../core/routing/recall/recall.ts';
import type { Setup } from './environment.ts';
import { progressBar } from './progress-bar.ts';

export function modelServerOf({ environment }: Pick<Setup, 'environment'>): ModelServer | undefined {
  const { OPENAI_API_KEY: apiKey, OPENAI_BASE_URL, OPENAI_MODEL: name } = environment;
  if (!apiKey && !OPENAI_BASE_URL) return undefined;
  const baseUrl = OPENAI_BASE_URL ?? OPENAI_URL;
  if (baseUrl.startsWith(OPENAI_URL) && !name)
    throw new ConfigError('OPENAI_API_KEY is set without OPENAI_MODEL. Name the model to use.');
  return { baseUrl, apiKey, name };
}

export function encodersOf({ home, environment, variables }: Setup): EncoderSettings {
  const { SKILLBOT_EMBEDDINGS, SKILLBOT_EMBEDDINGS_URL, SKILLBOT_CACHE_DIR, OPENAI_BASE_URL, OPENAI_API_KEY } =
    environment;
  const wanted = SKILLBOT_EMBEDDINGS?.split(',').map((name) => name.trim()) ?? DEFAULT_ENCODERS;
  const isFolder = (name: string) => name.startsWith('.') || existsSync(resolve(home, name));
  const cache = resolve(
    home,
    SKILLBOT_CACHE_DIR ?? join(variables.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'skillbot'),
  );
  return {
    names: wanted.filter((name) => name && name !== 'off').map((name) => (isFolder(name) ? resolve(home, name) : name)),
    hubUrl: environment.HF_ENDPOINT.replace(/\/$/, ''),
    cacheFolder: cache,
    // The key belongs to the chat model's server, and goes to no other.
    endpoint: SKILLBOT_EMBEDDINGS_URL
      ? { baseUrl: SKILLBOT_EMBEDDINGS_URL, apiKey: environment.SKILLBOT_EMBEDDINGS_KEY ?? NO_KEY }
      : { baseUrl: OPENAI_BASE_URL ?? OPENAI_URL, apiKey: OPENAI_API_KEY ?? NO_KEY },
  };
}

export const createRecall = (setup: Setup) =>
  new Recall(encodersOf(setup), setup.secrets, setup.log, progressBar(setup.log));
