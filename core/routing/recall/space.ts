import { add, dot, type Sparse, sparseDot, withLength } from './algebra.ts';
import { BACKGROUND } from './background.ts';
import { Lexicon } from './lexicon.ts';

/** The part of a similarity that comes from shared words, where an encoder gives the rest. */
const WORD_SHARE = 0.2;

/** A text as meaning and as words. Together the two have unit length. */
export interface Point {
  meaning: Float32Array;
  words: Sparse;
}

export const similarity = (a: Point, b: Point) => dot(a.meaning, b.meaning) + sparseDot(a.words, b.words);

/** A text's vector from each encoder, or undefined where the encoder does not read it. */
export type Encodings = (Float32Array | undefined)[];

/** Places texts so that unrelated ones have a similarity near 0, whichever encoders there are. */
export class Space {
  readonly #lexicon: Lexicon;
  /** For each encoder, the direction that all sentences share. */
  readonly #centres: Float32Array[];

  constructor(corpus: string[], vectors: Map<string, Float32Array>[]) {
    this.#lexicon = new Lexicon([...corpus, ...BACKGROUND]);
    this.#centres = vectors.map((byText) => {
      const known = BACKGROUND.flatMap((text) => byText.get(text) ?? []);
      return known.reduce(
        (sum, each) => add(sum, withLength(each, 1 / known.length)),
        new Float32Array(known[0]?.length ?? 0),
      );
    });
  }

  place(text: string, encodings: Encodings): Point {
    const readers = encodings.filter(Boolean).length;
    const meaning = new Float32Array(this.#centres.reduce((sum, centre) => sum + centre.length, 0));
    let offset = 0;
    for (const [index, centre] of this.#centres.entries()) {
      const vector = encodings[index];
      if (vector)
        meaning.set(withLength(add(withLength(vector, 1), centre, -1), Math.sqrt((1 - WORD_SHARE) / readers)), offset);
      offset += centre.length;
    }
    return { meaning, words: this.#lexicon.vectorOf(text, readers > 0 ? Math.sqrt(WORD_SHARE) : 1) };
  }
}
