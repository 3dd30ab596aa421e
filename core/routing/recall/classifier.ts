import { add, dot, solve } from './algebra.ts';
import { type Point, similarity } from './space.ts';

const SHORTLIST = 16;
const NEIGHBOURS = 48;
const KERNEL_SHARPNESS = 1.5;
const RIDGE = 0.07;
/** How much the neighbours count beside the centroid, for skills with many examples. */
const LOCAL_WEIGHT = 2;
const OBJECTION_WEIGHT = 0.7;
/** The kernel between two of the classes' texts is kept if there are no more than this many, which takes 16 MB. */
const MAX_KEPT = 2000;

export interface Class {
  /** The description and the examples. */
  points: Point[];
  /** `not_when`. */
  against: Point | undefined;
}

export interface Scored {
  /** The class's place in the list that the classifier was given. */
  index: number;
  /** About 0 for an unrelated message, and towards 1 for one of the class's own texts. */
  score: number;
}

const kernel = (a: Point, b: Point) => Math.exp(KERNEL_SHARPNESS * (similarity(a, b) - 1));

/**
 * Two opinions, added. The cosine to each class's centroid finds the neighbourhood. Kernel ridge regression, fitted
 * there for each message, tells look-alikes apart as a model of the whole set would, and takes no training.
 */
export class Classifier {
  readonly #classes: (Class & { meaning: Float32Array; squaredLength: number })[];
  /** For each word feature, its summed weight in each class that has it. */
  readonly #postings = new Map<number, { index: number; weight: number }[]>();
  readonly #localWeight: number;
  readonly #places: Map<Point, number>;
  /** Zero where it is not yet known. */
  readonly #kernels: Float32Array;

  constructor(classes: Class[]) {
    this.#classes = classes.map((each, index) => {
      const meaning = new Float32Array(each.points[0]?.meaning.length ?? 0);
      const words = new Map<number, number>();
      for (const point of each.points) {
        add(meaning, point.meaning);
        for (const [at, feature] of point.words.indexes.entries())
          words.set(feature, (words.get(feature) ?? 0) + (point.words.values[at] ?? 0));
      }
      let squaredLength = dot(meaning, meaning);
      for (const [feature, weight] of words) {
        if (!this.#postings.has(feature)) this.#postings.set(feature, []);
        this.#postings.get(feature)?.push({ index, weight });
        squaredLength += weight ** 2;
      }
      return { ...each, meaning, squaredLength };
    });
    this.#places = new Map(classes.flatMap(({ points }) => points).map((point, at) => [point, at]));
    this.#kernels = new Float32Array(this.#places.size > MAX_KEPT ? 0 : this.#places.size ** 2);
    // With a single text for each class, a regression has nothing to add.
    this.#localWeight = LOCAL_WEIGHT * (1 - classes.length / classes.flatMap((each) => each.points).length);
  }

  /** The best classes, best first. If the point is one of the classes' own, it is judged as if it were not. */
  rank(point: Point): Scored[] {
    const shortlist = this.#byCentroid(point)
      .sort((a, b) => b.score - a.score)
      .slice(0, SHORTLIST);
    const local = this.#localWeight > 0 ? this.#byNeighbours(point, shortlist) : undefined;
    const scored = shortlist.map(({ index, score }) => {
      const objection = this.#objection(point, index, score);
      return {
        index,
        score: (score + this.#localWeight * (local?.get(index) ?? 0)) / (1 + this.#localWeight) - objection,
      };
    });
    return scored.sort((a, b) => b.score - a.score);
  }

  /** How near the point is to that part of `not_when` which is not also true of the class. */
  #objection(point: Point, index: number, score: number): number {
    const { against, points = [], squaredLength = 0 } = this.#classes[index] ?? {};
    if (!against || squaredLength === 0) return 0;
    const overlap = points.reduce((sum, each) => sum + similarity(against, each), 0) / Math.sqrt(squaredLength);
    return OBJECTION_WEIGHT * Math.max(similarity(point, against) - overlap * score, 0);
  }

  #kernelOf(a: Point, b: Point): number {
    const [first, second] = [this.#places.get(a), this.#places.get(b)];
    if (first === undefined || second === undefined || this.#kernels.length === 0) return kernel(a, b);
    const at = Math.min(first, second) * this.#places.size + Math.max(first, second);
    this.#kernels[at] ||= kernel(a, b);
    return this.#kernels[at];
  }

  #byCentroid(point: Point): Scored[] {
    const shared = new Float32Array(this.#classes.length);
    for (const [at, feature] of point.words.indexes.entries()) {
      const value = point.words.values[at] ?? 0;
      for (const { index, weight } of this.#postings.get(feature) ?? [])
        shared[index] = (shared[index] ?? 0) + value * weight;
    }
    return this.#classes.map(({ points, meaning, squaredLength }, index) => {
      const product = dot(point.meaning, meaning) + (shared[index] ?? 0);
      const own = points.includes(point) ? similarity(point, point) : 0;
      const rest = own ? squaredLength - 2 * product + own : squaredLength;
      return { index, score: rest > 1e-6 ? (product - own) / Math.sqrt(rest) : 0 };
    });
  }

  #byNeighbours(point: Point, shortlist: Scored[]): Map<number, number> {
    const neighbours = shortlist
      .flatMap(({ index }) =>
        (this.#classes[index]?.points ?? []).map((other) => ({ index, other, near: this.#kernelOf(point, other) })),
      )
      .filter(({ other }) => other !== point)
      .sort((a, b) => b.near - a.near)
      .slice(0, NEIGHBOURS);
    const at = (place: number) => neighbours[place]?.other ?? point;
    const weights = solve(
      (row, column) => (row === column ? 1 + RIDGE : this.#kernelOf(at(row), at(column))),
      neighbours.map(({ near }) => near),
    );
    const sums = new Map<number, number>();
    for (const [place, { index }] of neighbours.entries())
      sums.set(index, (sums.get(index) ?? 0) + (weights[place] ?? 0));
    return sums;
  }
}
