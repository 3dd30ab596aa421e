import { wordsOf } from '../../base/words.ts';
import type { Sparse } from './algebra.ts';

const PIECE_LENGTH = 4;

/** Words with their neighbours, and pieces of words, which survive inflection and typos. */
function featuresOf(text: string): Set<string>[] {
  const words = wordsOf(text);
  const pairs = words.slice(1).map((word, index) => `${words[index]} ${word}`);
  const pieces = words.flatMap((word) =>
    Array.from(
      { length: word.length > 2 ? word.length + 3 - PIECE_LENGTH : 0 },
      (_, at) => `#${`<${word}>`.slice(at, at + PIECE_LENGTH)}`,
    ),
  );
  return [new Set([...words, ...pairs]), new Set(pieces)].filter((kind) => kind.size > 0);
}

/** Weighs a text's features by how rare they are in a corpus. */
export class Lexicon {
  readonly #known = new Map<string, { index: number; texts: number }>();
  readonly #size: number;

  constructor(corpus: string[]) {
    this.#size = corpus.length;
    for (const feature of corpus.flatMap((text) => featuresOf(text).flatMap((kind) => [...kind]))) {
      const entry = this.#known.get(feature) ?? { index: this.#known.size, texts: 0 };
      entry.texts += 1;
      this.#known.set(feature, entry);
    }
  }

  /** Unknown features count towards the length, so that a message of mostly strange words matches weakly. */
  vectorOf(text: string, length: number): Sparse {
    const kinds = featuresOf(text);
    const entries = kinds.flatMap((kind) => {
      const found = [...kind].map((feature) => this.#known.get(feature));
      const weights = found.map((entry) => Math.log((this.#size + 1) / ((entry?.texts ?? 0) + 0.5)));
      const scale = length / Math.sqrt(kinds.length * weights.reduce((sum, weight) => sum + weight ** 2, 0));
      return found.flatMap((entry, at) => (entry ? { index: entry.index, value: scale * (weights[at] ?? 0) } : []));
    });
    entries.sort((a, b) => a.index - b.index);
    return {
      indexes: Int32Array.from(entries.map(({ index }) => index)),
      values: Float32Array.from(entries.map(({ value }) => value)),
    };
  }
}
