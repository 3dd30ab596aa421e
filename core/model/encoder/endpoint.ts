import OpenAI from 'openai';
import type { Encoder, EncoderSettings } from './encoder.ts';

const TIMEOUT_MS = 10_000;
const MAX_CHARACTERS = 1000;

/** The embeddings endpoint of an OpenAI-compatible server. */
export function endpointEncoder(model: string, { baseUrl, apiKey }: EncoderSettings['endpoint']): Encoder {
  const client = new OpenAI({ baseURL: baseUrl, apiKey, timeout: TIMEOUT_MS, maxRetries: 1 });
  return {
    id: `${baseUrl} ${model}`,
    batchSize: 32,
    reads: (text) => text.trim() !== '',
    async encode(texts) {
      const input = texts.map((text) => text.slice(0, MAX_CHARACTERS).toWellFormed());
      // Left to itself the client asks for base64, and misreads the servers that send numbers all the same.
      const request = { model, input, encoding_format: 'float' as const };
      const { data } = await client.embeddings.create(request, { signal: AbortSignal.timeout(2 * TIMEOUT_MS) });
      if (data.length !== texts.length) throw new Error(`it gave ${data.length} vectors for ${texts.length} texts`);
      return data.toSorted((a, b) => a.index - b.index).map(({ embedding }) => Float32Array.from(embedding));
    },
  };
}
