import { type Entry, type Library, termsOfEntry } from './library.ts';
import type { Likeness } from './meaning-index.ts';
import { subjectOf, termsOf } from './terms.ts';

export const CANDIDATES = 30;
const SHORTLIST = 8;
const MAX_PASSAGES = 3;

// These are fitted to half of the questions of test/bench/doc-search.ts.
const MEANING_WEIGHT = 1.5;
const COVERAGE_WEIGHT = 0.5;
/** A passage is relevant by meaning, or by meaning and coverage together. Without a vector, coverage decides. */
const [MIN_COVERAGE, MIN_MEANING, MIN_TOGETHER] = [0.45, 0.5, 0.6];
/** A passage that scores less than this share of the best one adds only noise. */
const MIN_SHARE = 0.75;

export interface Candidate {
  entry: Entry;
  /** BM25, as a share of the best passage's. */
  words: number;
  meaning: number | undefined;
  /** How much of the question's subject the passage has, with rare words counting more. */
  coverage(): number;
}

export function candidatesFor(question: string, { words, entries }: Library, likeness: Likeness): Candidate[] {
  const counts = words.count([...new Set(termsOf(question))]);
  const scores = words.search(counts, CANDIDATES);
  const best = Math.max(...scores.values());
  const subject = subjectOf(question);
  const weightOf = (terms: string[]) => terms.reduce((sum, term) => sum + words.rarity(counts.get(term) ?? 0), 0);
  return [...new Set([...scores.keys(), ...likeness.nearest])].flatMap((id) => {
    const [entry, score] = [entries.get(id), scores.get(id)];
    if (!entry) return [];
    const coverage = () => {
      const terms = new Set(termsOfEntry(entry));
      return weightOf(subject.filter((term) => terms.has(term))) / (weightOf(subject) || 1);
    };
    return [{ entry, words: score ? score / best : 0, meaning: likeness.of(id), coverage }];
  });
}

/** The best passages, or none if none is about the question. */
export function rank(candidates: Candidate[]): Entry[] {
  // Until the best matches by words have vectors, meaning would only favour the passages that were encoded first.
  const hasMeaning = candidates.every(({ words, meaning }) => meaning !== undefined || words < MIN_SHARE);
  const scoreOf = ({ words, meaning = 0 }: Candidate) => words + (hasMeaning ? MEANING_WEIGHT * meaning : 0);
  const relevant = candidates
    .toSorted((a, b) => scoreOf(b) - scoreOf(a))
    .filter((each, at, all) => all.findIndex(({ entry }) => entry.text === each.entry.text) === at)
    .slice(0, SHORTLIST)
    .map((each) => {
      const coverage = each.coverage();
      return { ...each, coverage, score: scoreOf(each) + COVERAGE_WEIGHT * coverage };
    })
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_PASSAGES)
    .filter(({ coverage, meaning }) => isRelevant(coverage, meaning));
  const least = MIN_SHARE * (relevant[0]?.score ?? 0);
  return relevant.filter(({ score }) => score >= least).map(({ entry }) => entry);
}

/** A score only compares passages with each other. This judges one by itself. */
function isRelevant(coverage: number, meaning: number | undefined): boolean {
  if (meaning === undefined) return coverage >= MIN_COVERAGE;
  return meaning >= MIN_MEANING || meaning + COVERAGE_WEIGHT * coverage >= MIN_TOGETHER;
}
