import { setImmediate as breathe } from 'node:timers/promises';
import type { SkillContext } from 'skillbot';
import { NEUTRAL } from './neutral.ts';
import { type Passage, windowsOf } from './passages.ts';
import { VectorStore } from './vector-store.ts';
import { distance, meanOf, type Packed, pack, quantize, similarity } from './vectors.ts';

/** Stored vectors are relative to the centre, so they hold for these neutral texts only. */
const VERSION = 1;

type Encode = SkillContext['encode'];

/** The passages as one encoder sees them. */
interface Space {
  centre: Float32Array;
  passages: Map<number, Packed>;
}

export interface Likeness {
  /** The passages that may be nearest. */
  nearest: number[];
  /** The mean over the encoders. Undefined for a passage that has no vector yet. */
  of(id: number): number | undefined;
}

/** The vectors of passages, made in the background. */
export class MeaningIndex {
  readonly #passages = new Map<number, Passage>();
  readonly #pending = new Set<number>();
  readonly #spaces = new Map<string, Space>();
  #store: VectorStore | undefined;
  #filling: Promise<void> | undefined;

  /** How many passages wait for their vectors. None do if there is no encoder. */
  get pending(): number {
    return this.#spaces.size > 0 ? this.#pending.size : 0;
  }

  add(id: number, passage: Passage): void {
    this.#passages.set(id, passage);
    this.#pending.add(id);
  }

  remove(id: number): void {
    this.#passages.delete(id);
    this.#pending.delete(id);
    for (const { passages } of this.#spaces.values()) passages.delete(id);
  }

  /** The question by each encoder that reads it. An encoder that is new gets a space. */
  async place(question: string, encode: Encode): Promise<Map<Space, Packed>> {
    const encodings = await encode([question]);
    if (encodings.some(({ encoder }) => !this.#spaces.has(encoder))) {
      for (const { encoder, vectors } of await encode(NEUTRAL)) {
        if (this.#spaces.has(encoder)) continue;
        this.#spaces.set(encoder, {
          centre: meanOf(vectors.filter((each) => each !== undefined)),
          passages: new Map(),
        });
        for (const id of this.#passages.keys()) this.#pending.add(id);
      }
    }
    const placed = new Map<Space, Packed>();
    for (const { encoder, vectors } of encodings) {
      const [space, vector] = [this.#spaces.get(encoder), vectors[0]];
      if (space && vector) placed.set(space, pack([quantize(vector, space.centre)]));
    }
    return placed;
  }

  compare(placed: Map<Space, Packed>, limit: number): Likeness {
    return {
      nearest: [...placed].flatMap(([{ passages }, question]) => nearestTo(question, passages, limit)),
      of(id) {
        const found = [...placed].flatMap(([{ passages }, question]) => {
          const packed = passages.get(id);
          return packed ? [similarity(question, packed)] : [];
        });
        return found.length > 0 ? found.reduce((sum, each) => sum + each) / found.length : undefined;
      },
    };
  }

  /** Makes the missing vectors, and goes on after the request. It ends when the encoders do, as at shutdown. */
  fill({ encode, cacheFolder, now }: SkillContext): Promise<void> {
    if (this.pending === 0) return Promise.resolve();
    const work = async () => {
      this.#store ??= VectorStore.open(cacheFolder, now);
      for (const id of this.#pending) {
        if (!(await this.#embed(id, this.#store, encode))) return;
        await breathe();
      }
    };
    // After a failure words still work, and the next question tries again.
    this.#filling ??= work()
      .catch(() => {})
      .finally(() => {
        this.#filling = undefined;
      });
    return this.#filling;
  }

  /** False if the encoders are gone. */
  async #embed(id: number, store: VectorStore, encode: Encode): Promise<boolean> {
    const { heading, text = '' } = this.#passages.get(id) ?? {};
    const texts = windowsOf(text).map((window) => (heading ? `${heading}: ${window}` : window));
    const stored = (encoder: string) => texts.map((each) => store.get(`${VERSION} ${encoder}`, each));
    const found = new Map([...this.#spaces.keys()].map((encoder) => [encoder, stored(encoder)]));
    if ([...found.values()].flat().includes(undefined)) {
      const encodings = await encode(texts, { background: true });
      if (encodings.length === 0) return false;
      for (const { encoder, vectors } of encodings) {
        const centre = this.#spaces.get(encoder)?.centre;
        if (!centre) continue;
        const made = vectors.map((vector) => (vector ? quantize(vector, centre) : new Int8Array()));
        for (const [at, vector] of made.entries()) store.set(`${VERSION} ${encoder}`, texts[at] ?? '', vector);
        found.set(encoder, made);
      }
    }
    // The file may have changed meanwhile.
    if (!this.#pending.delete(id)) return true;
    for (const [encoder, vectors] of found) {
      const read = vectors.flatMap((vector) => (vector?.length ? [vector] : []));
      if (read.length > 0) this.#spaces.get(encoder)?.passages.set(id, pack(read));
    }
    return true;
  }
}

function nearestTo(question: Packed, passages: Map<number, Packed>, limit: number): number[] {
  const byDistance: number[][] = [];
  passages.forEach((packed, id) => {
    const apart = distance(question, packed);
    byDistance[apart] ??= [];
    if (byDistance[apart].length < limit) byDistance[apart].push(id);
  });
  return byDistance.flat().slice(0, limit);
}
