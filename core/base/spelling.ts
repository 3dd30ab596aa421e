import { distance } from 'fastest-levenshtein';

/** The known name that this one is probably a misspelling of, or else the start of. */
export function closest(name: string, known: string[]): string | undefined {
  const misspelt = known
    .map((candidate) => ({ candidate, edits: distance(name.toLowerCase(), candidate.toLowerCase()) }))
    .filter(({ edits }) => edits <= Math.max(2, name.length / 3))
    .sort((a, b) => a.edits - b.edits)[0]?.candidate;
  const [longer, another] = known.filter((candidate) => candidate.startsWith(`${name}_`));
  return misspelt ?? (another ? undefined : longer);
}
