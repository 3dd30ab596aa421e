import { median } from './algebra.ts';
import type { Class, Classifier, Scored } from './classifier.ts';
import type { Point } from './space.ts';

const MAX_TRIALS = 1500;
const TOLERATED_ERROR = 0.02;
/** A few mislabelled or lucky examples must not move the gap far. */
const [MIN_GAP, MAX_GAP] = [0.1, 0.15];
/** Descriptions alone are a coarser guide, and there is nothing to try them on. */
const UNTRIED_GAP = 0.2;
/** A few very different examples score low against each other, which is no reason to let strays in. */
const MIN_SPREAD = 0.35;

export interface Thresholds {
  /** What "no skill" scores. It is a rival like any other. */
  floor: number;
  /** The lead over every rival at which recall is sure. */
  gap: number;
}

/** Tries the classifier on its own examples, each left out in turn, and on messages that fit nothing. */
export function deriveThresholds(classifier: Classifier, classes: Class[], background: Point[]): Thresholds {
  const examples = classes.flatMap(({ points }, index) => points.slice(1).map((point) => ({ point, index })));
  const stride = Math.max(examples.length / MAX_TRIALS, 1);
  const sample = examples.filter((_, at) => Math.floor(at / stride) !== Math.floor((at - 1) / stride));
  const trials = sample.map(({ point, index }) => ({ index, ranked: classifier.rank(point) }));

  const best = (ranked: Scored[]) => ranked[0]?.score ?? 0;
  const stray = median(background.map((point) => best(classifier.rank(point)))) ?? 0;
  const fitting = median(trials.map(({ ranked }) => best(ranked))) ?? 0;
  const floor = stray + Math.max(fitting - stray, MIN_SPREAD) / 3;
  if (trials.length === 0) return { floor, gap: UNTRIED_GAP };

  const results = trials.map(({ index, ranked }) => ({
    lead: best(ranked) - Math.max(ranked[1]?.score ?? 0, floor),
    wrong: ranked[0]?.index !== index,
  }));
  for (let gap = MIN_GAP; gap < MAX_GAP; gap += 0.005) {
    const sure = results.filter(({ lead }) => lead >= gap);
    // Half an error is assumed, so that a handful of lucky trials proves nothing.
    if (sure.filter(({ wrong }) => wrong).length + 0.5 <= TOLERATED_ERROR * sure.length) return { floor, gap };
  }
  return { floor, gap: MAX_GAP };
}
