import { type ChildProcess, fork } from 'node:child_process';
import { join } from 'node:path';
import { type BirpcReturn, createBirpc } from 'birpc';
import type { Logger } from 'pino';
import { PACKAGE_ROOT } from '../../base/package.ts';
import type { OnProgress } from '../../base/progress.ts';
import type { Encode, EncoderSettings, Encoding } from '../../model/encoder/encoder.ts';
import type { Secrets } from '../../policy/secrets.ts';
import { type Listener, RecallService } from './service.ts';
import type { Recollection, SkillTexts } from './skill-index.ts';

const PROCESS = join(PACKAGE_ROOT, 'dist/core/routing/recall/process.js');
/** Its garbage is small and short-lived, and the default heap would hold tens of megabytes of it. */
const NODE_FLAGS = ['--max-semi-space-size=1'];

/** A server's helper answers within its patience, so one that is silent for this much longer is stuck. */
const STUCK_AFTER_MS = 60_000;
const RESTART_AFTER_MS = 60_000;

export interface RecallCalls {
  learn(settings: EncoderSettings, skills: SkillTexts[], patienceMs?: number): void;
  recall(text: string): Promise<Recollection | undefined>;
  encode(texts: string[], background: boolean): Promise<Encoding[]>;
}

/**
 * Recall with its encoders in a process of their own. Loading and encoding never hold up an acknowledgement, and a
 * crash of the native runtime does not take the bot with it.
 */
export class Recall {
  readonly #settings: EncoderSettings;
  readonly #listener: Listener;
  /** Messages are masked, since an encoder may be another's server. */
  readonly #mask: (text: string) => string;
  #skills: SkillTexts[] = [];
  #patienceMs: number | undefined;
  #helper: { child: ChildProcess; calls: BirpcReturn<RecallCalls, Listener> } | undefined;
  /** With no encoders there is nothing to keep apart. */
  #byWords: RecallService | undefined;
  #pending = 0;
  #answeredAt = 0;
  #mayStartAt = 0;

  constructor(settings: EncoderSettings, secrets: Secrets, log: Logger, progress: OnProgress = () => {}) {
    this.#mask = (text) => secrets.mask(text);
    this.#settings = settings;
    this.#listener = { progress, warn: (message) => log.warn(message) };
  }

  /** Starts to load the encoders. False if there are none. After `patienceMs` it routes by words until they are ready. */
  warmUp(patienceMs = this.#patienceMs): boolean {
    this.#patienceMs = patienceMs;
    if (this.#settings.names.length > 0 && Date.now() >= this.#mayStartAt) this.#helper ??= this.#start();
    return this.#settings.names.length > 0;
  }

  /** Starts to learn these skills, unless it knows them. */
  learn(skills: SkillTexts[]): void {
    if (skills === this.#skills) return;
    this.#skills = skills;
    this.#byWords = undefined;
    this.#helper?.calls.learn(this.#settings, skills, this.#patienceMs).catch(() => {});
  }

  /** What the text brings to mind, among these skills. */
  async recall(skills: SkillTexts[], given: string): Promise<Recollection> {
    const text = this.#mask(given);
    this.learn(skills);
    this.warmUp();
    const found = await this.#askHelper((calls) => calls.recall(text));
    if (found) return found;
    if (!this.#byWords) {
      this.#byWords = new RecallService({ ...this.#settings, names: [] }, this.#listener);
      this.#byWords.learn(this.#skills);
    }
    return this.#byWords.recall(text);
  }

  /** Empty while there are no encoders. */
  encode: Encode = async (texts, { background = false } = {}) => {
    this.warmUp();
    return (await this.#askHelper((calls) => calls.encode(texts.map(this.#mask), background))) ?? [];
  };

  close(): void {
    this.#mayStartAt = Number.POSITIVE_INFINITY;
    this.#helper?.child.kill('SIGKILL');
  }

  /** Undefined if it fails. */
  async #askHelper<T>(ask: (calls: BirpcReturn<RecallCalls, Listener>) => Promise<T>): Promise<T | undefined> {
    if (!this.#helper) return undefined;
    const { child, calls } = this.#helper;
    // An idle helper does not keep the bot alive.
    if (this.#pending++ === 0) for (const handle of [child, child.channel]) handle?.ref();
    const askedAt = Date.now();
    const killIfStuck = () => this.#answeredAt < askedAt && child.kill('SIGKILL');
    const watch =
      this.#patienceMs === undefined ? undefined : setTimeout(killIfStuck, this.#patienceMs + STUCK_AFTER_MS);
    try {
      return await ask(calls);
    } catch {
      return undefined;
    } finally {
      clearTimeout(watch);
      this.#answeredAt = Date.now();
      if (--this.#pending === 0) for (const handle of [child, child.channel]) handle?.unref();
    }
  }

  #start() {
    const child = fork(PROCESS, {
      execArgv: NODE_FLAGS,
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const calls = createBirpc<RecallCalls, Listener>(this.#listener, {
      post: (data) => child.send(data, () => {}),
      on: (listener) => child.on('message', listener),
      timeout: -1,
    });
    const giveUp = (cause: string) => {
      if (this.#mayStartAt <= Date.now())
        this.#listener.warn(`The encoders stopped (${cause}), so I route by words for a minute.`);
      this.#mayStartAt = Math.max(this.#mayStartAt, Date.now() + RESTART_AFTER_MS);
      this.#helper = undefined;
      calls.$close();
    };
    child
      .on('error', ({ message }) => giveUp(message))
      .on('exit', (code, signal) => giveUp(signal ?? `exit code ${code}`));
    for (const handle of [child, child.channel]) handle?.unref();
    calls.learn(this.#settings, this.#skills, this.#patienceMs).catch(() => {});
    return { child, calls };
  }
}
