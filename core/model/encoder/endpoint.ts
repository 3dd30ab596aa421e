import { z } from 'zod';
import { post } from '../endpoint.ts';
import type { Encoder, EncoderSettings } from './encoder.ts';

const TIMEOUT_MS = 10_000;
const MAX_CHARACTERS = 1000;

const Vectors = z.object({ data: z.array(z.object({ index: z.number().default(0), embedding: z.array(z.number()) })) });

/** The embeddings endpoint of an OpenAI-compatible server. */
export function endpointEncoder(model: string, endpoint: EncoderSettings['endpoint']): Encoder {
  return {
    id: `${endpoint.baseUrl} ${model}`,
    batchSize: 32,
    reads: (text) => text.trim() !== '',
    async encode(texts) {
      const input = texts.map((text) => text.slice(0, MAX_CHARACTERS).toWellFormed());
      const request = { model, input, encoding_format: 'float' };
      const response = await post(endpoint, 'embeddings', request, TIMEOUT_MS, AbortSignal.timeout(2 * TIMEOUT_MS));
      const { data } = Vectors.parse(await response.json());
      if (data.length !== texts.length) throw new Error(`it gave ${data.length} vectors for ${texts.length} texts`);
      return data.toSorted((a, b) => a.index - b.index).map(({ embedding }) => Float32Array.from(embedding));
    },
  };
}
