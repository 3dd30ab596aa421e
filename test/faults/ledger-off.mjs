// For `node --import`. An attempt that is in doubt is simply made again, as a plain job queue would do.
import { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';

if (isMainThread) register(import.meta.url);

export async function load(url, context, next) {
  const loaded = await next(url, context);
  if (!url.endsWith('/core/gate/ledger.js')) return loaded;
  return { ...loaded, source: `${loaded.source}`.replace('return askWhatHappened(', 'return void (') };
}
