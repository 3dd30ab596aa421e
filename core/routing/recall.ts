import type { Routable } from './routable.ts';
import { wordsOf } from './words.ts';

export interface Recalled {
  skill: Routable;
  /** The cosine between the message and the nearest of the skill's texts. */
  score: number;
  /** The skill's example that is nearest to the message. */
  example: string | undefined;
}

/** Ranks all skills by the rare words that the message shares with their descriptions and examples. */
export function wordRecall(skills: Routable[]): (text: string) => Recalled[] {
  const textsOf = ({ name, manifest, examples }: Routable) => [
    ...examples.map((example) => example.text),
    `${name.replaceAll('_', ' ')} ${manifest.description} ${manifest.when ?? ''}`,
  ];
  const users = new Map<string, number>();
  for (const skill of skills) {
    for (const word of new Set(textsOf(skill).flatMap(wordsOf))) users.set(word, (users.get(word) ?? 0) + 1);
  }
  const vectorOf = (text: string) => {
    const weights = [...new Set(wordsOf(text))].map(
      (word) => [word, Math.log(1 + skills.length / (users.get(word) ?? 1))] as const,
    );
    const length = Math.hypot(...weights.map(([, weight]) => weight));
    return new Map(weights.map(([word, weight]) => [word, weight / length]));
  };
  const index = skills.map((skill) => ({ skill, vectors: textsOf(skill).map(vectorOf) }));

  return (text) => {
    const query = [...vectorOf(text)];
    const ranked = index.map(({ skill, vectors }) => {
      const scores = vectors.map((vector) =>
        query.reduce((sum, [word, weight]) => sum + weight * (vector.get(word) ?? 0), 0),
      );
      const examples = scores.slice(0, -1);
      return {
        skill,
        score: Math.max(...scores),
        example: skill.examples[examples.indexOf(Math.max(...examples))]?.text,
      };
    });
    return ranked.sort((a, b) => b.score - a.score);
  };
}
