import { distance } from 'fastest-levenshtein';
import type { Json } from '../../base/json.ts';
import { hasEnding, is, LANGUAGES, type Token } from '../../base/language/lexicon.ts';
import { split } from '../../base/language/tokens.ts';
import { type Value, withoutOverlaps } from './span.ts';

const STRENGTH = { exact: 0.7, near: 0.5, slight: 0.1 };
const MIN_STEM_LENGTH = 3;

/** `old_town`, "Old Town" and "oldtown" are one. */
const squashed = (key: string) =>
  key
    .normalize('NFKC')
    .toLowerCase()
    .replace(/^[#@]|[\s_-]/g, '');

function singularsOf(key: string): string[] {
  const plural = LANGUAGES.map(({ endings }) => endings?.plural.exec(key)).find(Boolean);
  return plural ? [key.slice(0, plural.index), key.slice(0, -1), `${key.slice(0, plural.index)}y`] : [];
}

/** Finds the values of a list in a sentence, as people write them. */
export class Listed {
  readonly #values = new Map<string, Json>();
  /** Forms of a value that people may write in its place. Undefined where several values share one. */
  readonly #variants = new Map<string, Json | undefined>();
  readonly #byInitial = new Map<string, string[]>();
  #longest = 1;

  constructor(entries: [words: string, value: Json][]) {
    for (const [words, value] of entries) {
      const key = squashed(words);
      if (!key || this.#values.has(key)) continue;
      this.#values.set(key, value);
      this.#longest = Math.max(this.#longest, split(words.replace(/[_-]/g, ' ')).length + 1);
      this.#byInitial.set(key.charAt(0), [...(this.#byInitial.get(key.charAt(0)) ?? []), key]);
      const clipped = [...key].map((_, at) => key.slice(0, at)).filter((stem) => isShortFor(stem, key));
      for (const variant of [
        ...singularsOf(key),
        ...clipped,
        ...(hasEnding(key, 'past') ? [key.slice(0, -1), key.slice(0, -2)] : []),
      ])
        this.#variants.set(
          variant,
          this.#variants.has(variant) && this.#variants.get(variant) !== value ? undefined : value,
        );
    }
  }

  /** `isKnown` tells the words that mean something else here, and so are no misspelling. */
  find(tokens: Token[], isKnown: (token: Token) => boolean): Value[] {
    const found: Value[] = [];
    for (const [start, first] of tokens.entries()) {
      let key = '';
      for (let end = start + 1; end <= Math.min(start + this.#longest, tokens.length); end++) {
        const last = tokens[end - 1];
        if (!last || (last.kind === 'mark' && end === start + 1)) break;
        key += squashed(last.key);
        const [exact] = [key, ...singularsOf(key)].flatMap((form) => this.#values.get(form) ?? []);
        const isLone = end === start + 1;
        const value =
          exact ??
          (isLone && first.isContent && !isKnown(first) ? (this.#variants.get(key) ?? this.#near(key)) : undefined);
        const kind =
          isLone && !first.isContent && !is(first, 'on', 'off') ? 'slight' : exact === undefined ? 'near' : 'exact';
        if (value !== undefined) found.push({ start, end, value, strength: STRENGTH[kind] });
      }
    }
    return withoutOverlaps(found.sort((a, b) => b.end - b.start - (a.end - a.start)));
  }

  /** The one value that the word is a long form or a misspelling of. */
  #near(word: string): Json | undefined {
    const keys = (this.#byInitial.get(word.charAt(0)) ?? []).filter(
      (key) => isShortFor(key, word) || isSlipFor(word, key),
    );
    const [only, another] = new Set(keys.map((key) => this.#values.get(key)));
    return another === undefined ? only : undefined;
  }
}

/** As "prod" is for "production" and "stage" for "staging", but not "web" for "webhook". */
function isShortFor(short: string, long: string): boolean {
  const stem = long.startsWith(short) ? short : short.replace(/e$/, '');
  return stem.length >= MIN_STEM_LENGTH && long.startsWith(stem) && hasEnding(long.slice(stem.length), 'derived');
}

/** A letter left out, doubled or swapped. Other changes too often give another real word, or another number. */
function isSlipFor(word: string, key: string): boolean {
  if (key.length < 5 || /[^a-z]/.test(word + key) || Math.abs(word.length - key.length) > 1) return false;
  const edits = distance(word, key);
  const lettersOf = (text: string) => [...text].sort().join('');
  if (word.length === key.length)
    return edits === 1
      ? key.length >= 8 && word.at(-1) === key.at(-1)
      : edits === 2 && lettersOf(word) === lettersOf(key);
  return edits === 1 && (key.length >= 6 || word.replace(/(.)\1/, '$1') === key);
}
