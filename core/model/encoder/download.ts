import { createWriteStream, existsSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { EnvHttpProxyAgent, fetch } from 'undici';
import type { OnProgress } from '../../base/progress.ts';
import { writeWhole } from '../../base/write-whole.ts';

const SILENCE_MS = 30_000;
const WORTH_A_BAR_BYTES = 1_000_000;

/** Puts the file in place whole or not at all, unless it is there. False if the server has no such file. */
export async function download(url: string, file: string, label: string, onProgress: OnProgress): Promise<boolean> {
  if (existsSync(file)) return true;
  const dispatcher = new EnvHttpProxyAgent({ headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS });
  try {
    const response = await fetch(url, { dispatcher, headers: { 'accept-encoding': 'identity' } });
    if ([401, 403, 404].includes(response.status)) return false;
    if (!response.ok || !response.body) throw new Error(`${new URL(url).host} answered ${response.status}`);
    const total = Number(response.headers.get('content-length'));
    let done = 0;
    async function* count(chunks: AsyncIterable<Uint8Array>) {
      for await (const chunk of chunks) {
        done += chunk.length;
        if (total > WORTH_A_BAR_BYTES) onProgress({ label: `${label} (${Math.round(total / 1e6)} MB)`, done, total });
        yield chunk;
      }
    }
    const { body } = response;
    await writeWhole(file, (draft) => pipeline(body, count, createWriteStream(draft)));
    return true;
  } finally {
    await dispatcher.destroy();
  }
}
