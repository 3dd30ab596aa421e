import { fold } from 'skillbot';
import { stemmer } from 'stemmer';
import { STOP_WORDS } from './stop-words.ts';

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー]`;
const RUN = new RegExp(String.raw`(${UNSPACED}+)|(?:(?!${UNSPACED})[\p{L}\p{M}\p{N}])+`, 'gu');
const segmenter = new Intl.Segmenter('zh', { granularity: 'word' });

const pairsOf = (characters: string[]) => characters.slice(1).map((character, at) => characters[at] + character);

/** What a text is indexed and ranked by: stems, and in a script without spaces every character and every pair. */
export function termsOf(text: string): string[] {
  return [...fold(text).matchAll(RUN)].flatMap(([run, unspaced]) => {
    if (unspaced) return [...run, ...pairsOf([...run])];
    return STOP_WORDS.has(run) ? [] : [stemmer(run)];
  });
}

/** The terms that carry a question's subject: without the pairs that straddle two words. */
export function subjectOf(question: string): string[] {
  const terms = [...fold(question).matchAll(RUN)].flatMap(([run, unspaced]) => {
    if (!unspaced) return termsOf(run);
    const words = [...segmenter.segment(run)].map(({ segment }) => segment).filter((word) => !STOP_WORDS.has(word));
    return words.flatMap((word) => ([...word].length > 1 ? pairsOf([...word]) : [word]));
  });
  return [...new Set(terms)];
}
