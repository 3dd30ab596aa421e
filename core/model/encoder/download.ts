import { randomUUID } from 'node:crypto';
import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { EnvHttpProxyAgent, fetch } from 'undici';
import type { OnProgress } from '../../base/progress.ts';

const SILENCE_MS = 30_000;
const WORTH_A_BAR_BYTES = 1_000_000;

/** Puts the file in place whole or not at all, unless it is there. False if the server has no such file. */
export async function download(url: string, file: string, label: string, onProgress: OnProgress): Promise<boolean> {
  if (existsSync(file)) return true;
  const dispatcher = new EnvHttpProxyAgent({ headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS });
  const partial = `${file}.${randomUUID()}.part`;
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
    await mkdir(dirname(file), { recursive: true });
    await pipeline(response.body, count, createWriteStream(partial));
    await rename(partial, file);
    return true;
  } finally {
    await Promise.all([rm(partial, { force: true }), dispatcher.destroy()]);
  }
}
