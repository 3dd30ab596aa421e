import type { Json } from '../../base/json.ts';
import { is, type Token } from '../../base/language/lexicon.ts';
import { takesFiles } from '../../base/shape.ts';
import type { Routable } from '../routable.ts';
import type { Field } from './fields.ts';
import type { Mood } from './mood.ts';
import type { Scene, Sentence } from './sentence.ts';
import type { Style } from './shapes.ts';
import type { Span } from './span.ts';
import { ANY_MOMENT } from './times.ts';

/** How the examples use one argument. */
export interface Usage extends Field {
  /** The stems and marks that stand next to its values, and as `<name>` the arguments that a name follows. */
  before: Set<string>;
  after: Set<string>;
  styles: Set<Style>;
  /** Those that the examples write after it, where its name and description give none. */
  units: Set<string | undefined>;
  maxWords: number;
  /** Every example that has it sets it off, with quotes or a mark. */
  isSetOff: boolean | undefined;
  /** Some example opens with it. */
  opens: boolean;
  /** Its place among the values of the first example that has it. */
  order: number;
  /** Words that imply a value without naming it. */
  cues: { stems: string[]; value: Json }[];
  /** All the stems that may have implied one. */
  hints: string[];
  /** The examples set it with words for "off". */
  isInverted: boolean;
  /** Unless it is undefined, the examples' values are not the person's own words, and each begins with one of these. */
  openings: Set<string> | undefined;
}

/** What a skill's schema and examples say about the sentences that ask for it. */
export interface Grammar {
  skill: Routable;
  examples: Sentence[];
  hasEffects: boolean;
  fields: Usage[];
  /** The stems of all that is said around its values. */
  vocabulary: Set<string>;
  /** The stems that open its examples' requests. */
  verbs: Set<string>;
  /** Words and pairs of words as its examples have them, which therefore raise no objection. */
  wording: Set<string>;
  moods: Set<Mood>;
  skeletons: Set<string>;
  /** Its examples name days that no argument takes, so it is asked for that way. */
  ignoresDays: boolean;
}

export const knows = ({ vocabulary }: Grammar, token: Token | undefined) => vocabulary.has(token?.stem ?? '');

/** To a skill that takes a file, pasted cells are that file. */
export const filesIn = ({ fields }: Grammar, { tables }: Sentence) =>
  fields.some(({ schema }) => takesFiles(schema)) ? tables : [];

export const openingOf = (token: Token | undefined) => (/^-?[\d(]/.test(token?.key ?? '') ? '0' : (token?.key ?? ''));

export const sceneOf = (grammar: Pick<Grammar, 'vocabulary'>, sentence: Sentence, moment = ANY_MOMENT): Scene => ({
  sentence,
  moment,
  isKnown: ({ stem }) => grammar.vocabulary.has(stem),
});

/** The sentence with the names of its arguments in place of their values, and without its slightest words. */
export function skeletonOf({ tokens }: Sentence, spans: (Span & { field: Field })[]): string {
  return tokens
    .flatMap((token, at) => {
      const span = spans.find(({ start, end }) => start <= at && at < end);
      if (span) return span.start === at ? `<${span.field.name}>` : [];
      return token.kind === 'mark' || is(token, 'article', 'polite', 'filler', 'greeting', 'thanks', 'preposition')
        ? []
        : token.stem;
    })
    .join(' ');
}
