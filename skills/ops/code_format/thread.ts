import { once } from 'node:events';
import { Worker } from 'node:worker_threads';

const MAX_HEAP_MB = 512;
const KEPT_MS = 60_000;

/** Loading Prettier takes far longer than most formatting, so one thread is kept for the next call. */
let spare: { worker: Worker; timer: NodeJS.Timeout } | undefined;

function takeSpare(): Worker | undefined {
  const { worker, timer } = spare ?? {};
  spare = undefined;
  clearTimeout(timer);
  return worker;
}

/** Sends a job to a thread that runs this file and has no other job. One that fails or is given up is ended. */
export async function inThread(file: string, job: object, signal: AbortSignal): Promise<unknown> {
  const worker =
    takeSpare() ?? new Worker(file, { execArgv: [], resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB } });
  try {
    worker.ref();
    worker.postMessage(job);
    const [answer] = await once(worker, 'message', { signal });
    void takeSpare()?.terminate();
    worker.unref();
    spare = { worker, timer: setTimeout(() => takeSpare()?.terminate(), KEPT_MS).unref() };
    return answer;
  } catch (error) {
    await worker.terminate();
    throw error;
  }
}
