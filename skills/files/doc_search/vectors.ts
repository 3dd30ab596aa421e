/** The numbers of a unit vector of some hundred dimensions stay below a quarter, so this fills a byte. */
const SCALE = 500;

/** The vectors of one passage's windows, end to end, and their signs as bits for a quick first look. */
export interface Packed {
  values: Int8Array;
  signs: Int32Array;
}

export function meanOf(vectors: Float32Array[]): Float32Array {
  const sumAt = (at: number) => vectors.reduce((sum, vector) => sum + (vector[at] ?? 0), 0);
  return (vectors[0] ?? new Float32Array()).map((_, at) => sumAt(at) / vectors.length);
}

/** A vector as seen from the centre, at a byte a number. */
export function quantize(vector: Float32Array, centre: Float32Array): Int8Array {
  const moved = vector.map((value, at) => value - (centre[at] ?? 0));
  const factor = SCALE / (Math.hypot(...moved) || 1);
  return Int8Array.from(moved, (value) => Math.max(-127, Math.min(127, Math.round(value * factor))));
}

export function pack(vectors: Int8Array[]): Packed {
  const size = vectors[0]?.length ?? 0;
  const words = Math.ceil(size / 32);
  const [values, signs] = [new Int8Array(size * vectors.length), new Int32Array(words * vectors.length)];
  for (const [row, vector] of vectors.entries()) {
    values.set(vector, row * size);
    for (let at = 0; at < size; at++) {
      const word = row * words + (at >> 5);
      if ((vector[at] ?? 0) > 0) signs[word] = (signs[word] ?? 0) | (1 << at);
    }
  }
  return { values, signs };
}

/** The cosine of the question and the nearest window. */
export function similarity({ values: question }: Packed, { values }: Packed): number {
  let best = 0;
  for (let start = 0; start < values.length; start += question.length) {
    let sum = 0;
    for (let at = 0; at < question.length; at++) sum += (question[at] ?? 0) * (values[start + at] ?? 0);
    best = Math.max(best, sum);
  }
  return best / SCALE ** 2;
}

/** In how many signs the nearest window differs from the question. */
export function distance({ signs: question }: Packed, { signs }: Packed): number {
  let best = question.length * 32;
  for (let start = 0; start < signs.length; start += question.length) {
    let sum = 0;
    for (let at = 0; at < question.length; at++) sum += countBits((question[at] ?? 0) ^ (signs[start + at] ?? 0));
    if (sum < best) best = sum;
  }
  return best;
}

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
