import { setImmediate as breathe, setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { reasonOf } from '../../base/errors.ts';
import type { OnProgress } from '../../base/progress.ts';
import type { Encoder, EncoderSettings, Encoding } from '../../model/encoder/encoder.ts';
import type { VectorCache } from '../../model/encoder/vector-cache.ts';
import { withLength } from './algebra.ts';
import { BACKGROUND } from './background.ts';
import { corpusOf, type Recollection, SkillIndex, type SkillTexts } from './skill-index.ts';

const ENDPOINT = 'openai:';
/** How long messages go by words after an encoder has failed, before it is tried again. */
const RETRY_AFTER_MS = 60_000;

export interface Listener {
  progress: OnProgress;
  warn(message: string): void;
}

/** Recall with encoders where they can be had, and by words while they load or when they fail. */
export class RecallService {
  readonly #settings: EncoderSettings;
  readonly #listener: Listener;
  readonly #encoders = new Map<string, Promise<Encoder>>();
  /** The runtime takes one text at a time. */
  readonly #turns = new PQueue({ concurrency: 1 });
  #ready: Encoder[] = [];
  #cache: VectorCache | undefined;
  #skills: SkillTexts[] = [];
  #byWords: SkillIndex | undefined;
  #byMeaning: Promise<SkillIndex | undefined> | undefined;
  #retryAt = Number.POSITIVE_INFINITY;
  #patience: Promise<undefined> | undefined;

  constructor(settings: EncoderSettings, listener: Listener) {
    this.#settings = settings;
    this.#listener = listener;
  }

  /** Starts to learn these skills. Until `patienceMs` has passed, messages wait for the encoders. */
  learn(skills: SkillTexts[], patienceMs?: number): void {
    this.#skills = skills;
    this.#byWords = undefined;
    this.#byMeaning = this.#index(skills);
    this.#patience = patienceMs === undefined ? undefined : sleep(patienceMs, undefined);
  }

  async recall(text: string): Promise<Recollection> {
    const index = await this.#indexInTime();
    const found = index && (await this.#turns.add(() => this.#ask(index, text)));
    if (found) return found;
    this.#byWords ??= new SkillIndex(this.#skills);
    return this.#byWords.recall(text);
  }

  /** By each encoder that is ready. A text at a time, so that a message waits for no more than one. */
  async encode(texts: string[], background: boolean): Promise<Encoding[]> {
    await this.#indexInTime();
    const encodeWith = async (encoder: Encoder): Promise<Encoding> => {
      const [readable, vectors] = [texts.filter(encoder.reads), new Map<string, Float32Array>()];
      for (let start = 0; start < readable.length; start += encoder.batchSize) {
        const batch = readable.slice(start, start + encoder.batchSize);
        const found = await this.#turns.add(() => breathe().then(() => encoder.encode(batch)), {
          priority: background ? -1 : 0,
        });
        for (const [at, vector] of found.entries()) vectors.set(batch[at] ?? '', withLength(vector, 1));
      }
      return { encoder: encoder.id, vectors: texts.map((text) => vectors.get(text)) };
    };
    return Promise.all(this.#ready.map(encodeWith));
  }

  #indexInTime(): Promise<SkillIndex | undefined> {
    if (Date.now() > this.#retryAt) void this.#retry();
    return Promise.race([this.#byMeaning, ...(this.#patience ? [this.#patience] : [])]);
  }

  async #ask(index: SkillIndex, text: string): Promise<Recollection | undefined> {
    // A message ahead in the line may have seen the encoder fail.
    if (!this.#byMeaning) return undefined;
    try {
      return await index.recall(text);
    } catch (error) {
      this.#byMeaning = undefined;
      return void this.#fail('An encoder failed', error, 'words');
    }
  }

  /** What works goes on serving until there is something to replace it. */
  async #retry(): Promise<void> {
    const skills = this.#skills;
    const index = await this.#index(skills);
    if (index && skills === this.#skills) this.#byMeaning = Promise.resolve(index);
  }

  async #index(skills: SkillTexts[]): Promise<SkillIndex | undefined> {
    this.#retryAt = Number.POSITIVE_INFINITY;
    const texts = [...corpusOf(skills), ...BACKGROUND];
    const encoded = new Map<Encoder, Map<string, Float32Array>>();
    const failures = new Map<string, unknown>();
    for (const name of this.#settings.names) {
      try {
        const opening = this.#encoders.get(name) ?? this.#open(name);
        this.#encoders.set(name, opening);
        const encoder = await opening;
        this.#cache ??= new (await import('../../model/encoder/vector-cache.ts')).VectorCache(
          this.#settings.cacheFolder,
        );
        encoded.set(encoder, await this.#cache.encode(encoder, texts, this.#listener.progress));
      } catch (error) {
        this.#encoders.delete(name);
        failures.set(name, error);
      }
    }
    this.#ready = [...encoded.keys()];
    // `learn` was called again, and that call reports its own faults.
    if (skills !== this.#skills) return this.#byMeaning;
    for (const [name, error] of failures)
      this.#fail(`The encoder ${name} could not be loaded`, error, encoded.size > 0 ? 'the others' : 'words');
    return encoded.size > 0 && skills.length > 0 ? new SkillIndex(skills, encoded, this.#cache) : undefined;
  }

  async #open(name: string): Promise<Encoder> {
    if (name.startsWith(ENDPOINT)) {
      const { endpointEncoder } = await import('../../model/encoder/endpoint.ts');
      return endpointEncoder(name.slice(ENDPOINT.length), this.#settings.endpoint);
    }
    const { localEncoder } = await import('../../model/encoder/local.ts');
    return localEncoder(name, this.#settings, this.#listener.progress);
  }

  #fail(what: string, error: unknown, instead: string): void {
    this.#retryAt = Date.now() + RETRY_AFTER_MS;
    const cause = reasonOf(error instanceof Error && error.cause ? error.cause : error);
    this.#listener.warn(
      `${what} (${cause}), so I route by ${instead}. SKILLBOT_EMBEDDINGS chooses encoders, or is "off".`,
    );
  }
}
