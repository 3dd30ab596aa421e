import { parentPort, workerData } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import type { RecallCalls } from './recall.ts';
import { type Listener, RecallService } from './service.ts';

const calls: RecallCalls = {
  learn: (skills, patienceMs) => service.learn(skills, patienceMs),
  recall: (text) => service.recall(text),
};
const main = createBirpc<Listener, RecallCalls>(calls, {
  post: (data) => parentPort?.postMessage(data),
  on: (listener) => parentPort?.on('message', listener),
  eventNames: ['progress', 'warn'],
});
const service = new RecallService(workerData, main);
