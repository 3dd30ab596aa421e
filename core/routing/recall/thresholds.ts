import { median } from './algebra.ts';
import type { Class, Classifier, Scored } from './classifier.ts';
import type { Point } from './space.ts';

/** A trial takes longer the more skills there are. Trials times skills is kept under this, which is a few seconds. */
const WORK = 250_000;
const TOLERATED_ERROR = 0.02;
/** A few mislabelled or lucky examples must not move the gap far. */
const [MIN_GAP, MAX_GAP] = [0.1, 0.15];
/** Descriptions alone are a coarser guide, and there is nothing to try them on. */
const UNTRIED_GAP = 0.25;
/** How far a fitting message scores above a stray. Very varied or near-identical examples would misjudge it. */
const [MIN_SPREAD, MAX_SPREAD] = [0.35, 0.5];

export interface Thresholds {
  /** What the best skill scores for a message that fits none. */
  stray: number;
  /** What "no skill" scores. It is a rival like any other. */
  floor: number;
  /** The lead over every rival at which recall is sure. */
  gap: number;
}

/** Tries the classifier on its own examples, each left out in turn, and on messages that fit nothing. */
export function deriveThresholds(classifier: Classifier, classes: Class[], background: Point[]): Thresholds {
  const examples = classes.flatMap(({ points }, index) => points.slice(1).map((point) => ({ point, index })));
  const stride = Math.max((examples.length * classes.length) / WORK, 1);
  const sample = examples.filter((_, at) => Math.floor(at / stride) !== Math.floor((at - 1) / stride));
  const trials = sample.map(({ point, index }) => ({ index, ranked: classifier.rank(point) }));

  const best = (ranked: Scored[]) => ranked[0]?.score ?? 0;
  const stray = median(background.map((point) => best(classifier.rank(point)))) ?? 0;
  const fitting = median(trials.map(({ ranked }) => best(ranked))) ?? 0;
  const floor = stray + Math.min(Math.max(fitting - stray, MIN_SPREAD), MAX_SPREAD) / 3;
  if (trials.length === 0) return { stray, floor, gap: UNTRIED_GAP };

  const results = trials.map(({ index, ranked }) => ({
    lead: best(ranked) - Math.max(ranked[1]?.score ?? 0, floor),
    wrong: ranked[0]?.index !== index,
  }));
  for (let gap = MIN_GAP; gap < MAX_GAP; gap += 0.005) {
    const sure = results.filter(({ lead }) => lead >= gap);
    // Half an error is assumed, so that a handful of lucky trials proves nothing.
    if (sure.filter(({ wrong }) => wrong).length + 0.5 <= TOLERATED_ERROR * sure.length) return { stray, floor, gap };
  }
  return { stray, floor, gap: MAX_GAP };
}
