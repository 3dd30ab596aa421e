import { tokensOf } from '../base/language/lexicon.ts';
import { optionsIn, propertiesOf } from '../base/shape.ts';
import type { Skill } from '../skill/skill.ts';
import type { Router } from './router.ts';

/** What a word of the topic counts for, by where a skill has it. The built-in examples mention all sorts of things. */
const WEIGHTS = { name: 3, description: 2, example: 1, builtInExample: 0.5 };

/** "Shipments" and "deployments" are about skills that ship and deploy. */
const NOUN_ENDING = /(?<=.{4})ment$/;

const stemsIn = (texts: (string | undefined)[]) =>
  new Set(tokensOf(texts.join(' ').replaceAll('_', ' ')).flatMap(({ isContent, stem }) => (isContent ? stem : [])));

export const hasTopic = (words: string) => stemsIn([words]).size > 0;

const vocabularies = new WeakMap<Skill, [stems: Set<string>, weight: number][]>();

function vocabularyOf(skill: Skill): [stems: Set<string>, weight: number][] {
  const { name, group, examples, isBuiltIn, manifest } = skill;
  const listed = [...propertiesOf(manifest.input ?? {}).values()].flatMap((field) =>
    field.enum ? optionsIn(field) : [],
  );
  const known = vocabularies.get(skill) ?? [
    [stemsIn([name, group]), WEIGHTS.name],
    [
      stemsIn([manifest.description, ...(manifest.keywords ?? []), ...(manifest.tags ?? []), ...listed]),
      WEIGHTS.description,
    ],
    [stemsIn(examples.map(({ text }) => text)), isBuiltIn ? WEIGHTS.builtInExample : WEIGHTS.example],
  ];
  vocabularies.set(skill, known);
  return known;
}

/**
 * Those of the skills that are about a topic such as "deploys", the closest first, down to `share` of the best score.
 * A topic asks for nothing, so shared words count first, and likeness only where there are none.
 */
export async function skillsAbout(router: Router, skills: Skill[], topic: string, share: number): Promise<Skill[]> {
  const named = skills.filter(({ name }) => name === topic.trim().replace(/^!/, ''));
  if (named.length > 0) return named;
  const stems = [...stemsIn([topic])];
  const scored = skills.map((skill) => {
    const weightOf = (stem: string) =>
      vocabularyOf(skill).find(([own]) => own.has(stem) || own.has(stem.replace(NOUN_ENDING, '')))?.[1] ?? 0;
    return { skill, score: stems.reduce((sum, stem) => sum + weightOf(stem), 0) };
  });
  const [best] = scored.sort((a, b) => b.score - a.score);
  if (best && best.score >= WEIGHTS.description)
    return scored.flatMap(({ skill, score }) => (score >= best.score * share ? skill : []));
  const words = tokensOf(topic).flatMap(({ isContent, text }) => (isContent ? text : []));
  const { verdict, candidates } = await router.route(words.join(' '));
  return skills.filter(({ name }) => verdict === 'sure' && name === candidates[0]?.skill);
}
