import { distance } from 'fastest-levenshtein';

/** The known name that this one is probably a misspelling of. */
export function closest(name: string, known: string[]): string | undefined {
  return known
    .map((candidate) => ({ candidate, edits: distance(name.toLowerCase(), candidate.toLowerCase()) }))
    .filter(({ edits }) => edits <= Math.max(2, name.length / 3))
    .sort((a, b) => a.edits - b.edits)[0]?.candidate;
}
