import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';
import type { Logger } from 'pino';
import { PACKAGE_ROOT } from '../../base/package.ts';
import type { OnProgress } from '../../base/progress.ts';
import type { EncoderSettings } from '../../model/encoder/encoder.ts';
import type { Secrets } from '../../policy/secrets.ts';
import type { Listener, RecallService } from './service.ts';
import type { Recollection, SkillTexts } from './skill-index.ts';

const THREAD = join(PACKAGE_ROOT, 'dist/core/routing/recall/thread.js');

export type RecallCalls = Pick<RecallService, 'learn' | 'recall'>;

/** Recall in a thread of its own, so that loading and encoding never hold up an acknowledgement. */
export class Recall {
  #settings: EncoderSettings;
  readonly #listener: Listener;
  readonly #mask: (text: string) => string;
  #skills: SkillTexts[] = [];
  #thread: { worker: Worker; calls: BirpcReturn<RecallCalls, Listener> } | undefined;

  /** Messages are masked, since an encoder may be another's server. */
  #pending = 0;

  constructor(settings: EncoderSettings, secrets: Secrets, log: Logger, progress: OnProgress = () => {}) {
    this.#mask = (text) => secrets.mask(text);
    this.#settings = settings;
    this.#listener = { progress, warn: (message) => log.warn(message) };
  }

  /** Costs nothing until the thread is started, by `warmUp` or by the first message that needs it. */
  learn(skills: SkillTexts[]): void {
    this.#skills = skills;
    this.#thread?.calls.learn(skills).catch(() => {});
  }

  /**
   * For a server: loads the encoders now, if there are any. After `patienceMs` it routes by words until they are
   * ready.
   */
  warmUp(patienceMs: number): void {
    if (this.#settings.names.length > 0) this.#thread ??= this.#start(patienceMs);
  }

  async recall(text: string): Promise<Recollection> {
    this.#thread ??= this.#start();
    const { worker, calls } = this.#thread;
    // An idle thread does not keep the process alive.
    if (this.#pending++ === 0) worker.ref();
    try {
      return await calls.recall(this.#mask(text));
    } finally {
      if (--this.#pending === 0) worker.unref();
    }
  }

  async close(): Promise<void> {
    await this.#thread?.worker.terminate();
  }

  #start(patienceMs?: number) {
    const worker = new Worker(THREAD, { workerData: this.#settings, execArgv: [] });
    const calls = createBirpc<RecallCalls, Listener>(this.#listener, {
      post: (data) => worker.postMessage(data),
      on: (listener) => worker.on('message', listener),
      timeout: -1,
    });
    // The pending calls are rejected and their requests retried, in a new thread that leaves the likely cause out.
    worker.on('error', (error) => {
      this.#settings = { ...this.#settings, names: [] };
      this.#listener.warn(`Recall crashed (${error.message}), so I route by words until a restart.`);
    });
    worker.on('exit', () => {
      calls.$close();
      this.#thread = undefined;
    });
    calls.learn(this.#skills, patienceMs).catch(() => {});
    return { worker, calls };
  }
}
