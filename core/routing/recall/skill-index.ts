import type { Encoder } from '../../model/encoder/encoder.ts';
import type { VectorCache } from '../../model/encoder/vector-cache.ts';
import { BACKGROUND } from './background.ts';
import { type Class, Classifier } from './classifier.ts';
import { Space, similarity } from './space.ts';
import { deriveThresholds, type Thresholds } from './thresholds.ts';

const EXAMPLES_SHOWN = 2;

/** What recall learns of a skill. */
export interface SkillTexts {
  name: string;
  description: string;
  when?: string | undefined;
  not_when?: string | undefined;
  examples: string[];
}

export interface Hit {
  name: string;
  score: number;
  /** The skill's examples that are nearest to the message. */
  examples: string[];
}

export interface Recollection extends Thresholds {
  /** The best skills, best first. */
  hits: Hit[];
  /** False if it went by words alone, where a low score says little. */
  byMeaning: boolean;
}

function summaryOf({ name, description, when }: SkillTexts): string {
  const title = name.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').replace(/[_.]/g, ' ');
  return (title === description ? title : `${title}: ${description}`) + (when ? `. ${when}` : '');
}

/** Every text that an index of these skills needs a vector for. */
export function corpusOf(skills: SkillTexts[]): string[] {
  return skills.flatMap((skill) => [summaryOf(skill), ...skill.examples, ...(skill.not_when ? [skill.not_when] : [])]);
}

/** Recall over one set of skills. With no encoders it goes by words alone. */
export class SkillIndex {
  readonly #skills: SkillTexts[];
  readonly #encoders: Encoder[];
  readonly #space: Space;
  readonly #classes: Class[];
  readonly #classifier: Classifier;
  readonly #thresholds: Thresholds;

  /** `encoded` holds each encoder with its vectors for the corpus and the background. */
  constructor(skills: SkillTexts[], encoded = new Map<Encoder, Map<string, Float32Array>>(), cache?: VectorCache) {
    const vectors = [...encoded.values()];
    this.#skills = skills;
    this.#encoders = [...encoded.keys()];
    this.#space = new Space(corpusOf(skills), vectors);
    const place = (text: string) =>
      this.#space.place(
        text,
        vectors.map((byText) => byText.get(text)),
      );
    this.#classes = skills.map((skill) => ({
      points: [summaryOf(skill), ...skill.examples].map(place),
      against: skill.not_when ? place(skill.not_when) : undefined,
    }));
    this.#classifier = new Classifier(this.#classes);
    const derive = () => {
      const { stray, floor, gap } = deriveThresholds(this.#classifier, this.#classes, BACKGROUND.map(place));
      return [stray, floor, gap];
    };
    // With the code among the inputs, an upgrade derives them anew.
    const inputs = [skills, this.#encoders.map(({ id }) => id), `${deriveThresholds}${Classifier}${Space}`];
    const [stray = 0, floor = 0, gap = 0] = cache?.remembered(inputs, derive) ?? derive();
    this.#thresholds = { stray, floor, gap };
  }

  async recall(text: string): Promise<Recollection> {
    const encodings = this.#encoders.map(async (encoder) =>
      encoder.reads(text) ? (await encoder.encode([text]))[0] : undefined,
    );
    const vectors = await Promise.all(encodings);
    const point = this.#space.place(text, vectors);
    const hits = this.#classifier.rank(point).map(({ index, score }) => {
      const { name = '', examples = [] } = this.#skills[index] ?? {};
      const nearness = this.#classes[index]?.points.slice(1).map((other) => similarity(point, other)) ?? [];
      const order = [...examples.keys()].sort((a, b) => (nearness[b] ?? 0) - (nearness[a] ?? 0));
      return { name, score, examples: order.slice(0, EXAMPLES_SHOWN).flatMap((at) => examples[at] ?? []) };
    });
    return { hits, byMeaning: vectors.some(Boolean), ...this.#thresholds };
  }
}
