import { wordsOf } from '../../base/words.ts';
import { piecesOf, tokensIn } from '../../model/budget.ts';

export interface Excerpt {
  text: string;
  /** The share of the instructions that it holds. */
  share: number;
}

/** Instructions within so many tokens: their start, and then the sections that have most to do with the task. */
export function excerptOf(instructions: string, task: string, tokens: number): Excerpt {
  if (tokensIn(instructions) <= tokens) return { text: instructions, share: 1 };
  const sections = instructions
    .split(/(?<=\n\n)(?=#{1,4} )/)
    .flatMap((section) => piecesOf(section, Math.floor(tokens / 3)));
  const words = sections.map((section) => new Set(wordsOf(section)));
  // A word that few sections have tells more.
  const weights = [...new Set(wordsOf(task))].map(
    (word) => [word, 1 / words.filter((own) => own.has(word)).length] as const,
  );
  const scores = words.map((own, at) =>
    at === 0 ? Number.MAX_VALUE : weights.reduce((sum, [word, weight]) => sum + (own.has(word) ? weight : 0), 0),
  );
  const kept = new Set<number>();
  let room = tokens;
  for (const [at, section] of [...sections.entries()].sort(([a], [b]) => (scores[b] ?? 0) - (scores[a] ?? 0))) {
    if (tokensIn(section) > room) continue;
    kept.add(at);
    room -= tokensIn(section);
  }
  const text = sections.map((section, at) => (kept.has(at) ? section : kept.has(at - 1) ? '[…]\n\n' : '')).join('');
  return { text, share: (tokens - room) / tokensIn(instructions) };
}
