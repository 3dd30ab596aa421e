import { stemmer } from 'stemmer';
import { CHINESE } from './chinese.ts';
import { ENGLISH } from './english.ts';
import { GERMAN } from './german.ts';
import { type Language, MEANINGS, phrasesIn, type Role } from './language.ts';
import { type Piece, split } from './tokens.ts';

/** A message may mix languages, so all of them apply at once. */
export const LANGUAGES = [ENGLISH, CHINESE, GERMAN];

export interface Token extends Piece {
  stem: string;
  /** Those of the longest listed phrase that it is part of. */
  roles: readonly Role[];
  /** The language that lists that phrase. */
  language: Language | undefined;
  /** It names something, where other words only hold the sentence together. */
  isContent: boolean;
}

/** The lists have thousands of phrases, and none needs all that `split` knows. It is slow on its first calls. */
const WORD_OF_PHRASE = /'(?:s|re|m|ve|d|ll)\b|[a-zäöüß\d]+(?:(?:[-./+]|'(?!(?:s|re|m|ve|d|ll)\b))[a-z\d]+)*|->|\S/g;

export const keysOfPhrase = (phrase: string) =>
  (phrase.toLowerCase().match(WORD_OF_PHRASE) ?? []).map((word) => word.normalize('NFKC'));

/** Phrases by their words, with what each stands for. */
export class Phrases<Meaning> {
  readonly #meanings = new Map<string, Meaning[]>();
  readonly #beginnings = new Set<string>();

  add(list: string, meaning: Meaning): this {
    for (const phrase of phrasesIn(list)) {
      let key = '';
      for (const word of keysOfPhrase(phrase)) {
        key += ` ${word}`;
        this.#beginnings.add(key);
      }
      this.#meanings.set(key, [...new Set([...(this.#meanings.get(key) ?? []), meaning])]);
    }
    return this;
  }

  /** Those that start at this piece, longest first. */
  at(pieces: Pick<Piece, 'key'>[], start: number): { end: number; meanings: Meaning[] }[] {
    const found = [];
    for (
      let end = start + 1, key = ` ${pieces[start]?.key}`;
      this.#beginnings.has(key);
      key += ` ${pieces[end++]?.key}`
    ) {
      const meanings = this.#meanings.get(key);
      if (meanings) found.unshift({ end, meanings });
    }
    return found;
  }
}

/** One table of every language, made when it is first needed. */
export function phrasesOf<Name extends string>(tableOf: (language: Language) => Partial<Record<Name, string>>) {
  let phrases: Phrases<{ name: Name; language: Language }> | undefined;
  const build = () => {
    const all = new Phrases<{ name: Name; language: Language }>();
    for (const language of LANGUAGES) {
      const table = tableOf(language);
      for (const name in table) all.add(table[name] ?? '', { name, language });
    }
    return all;
  };
  return (pieces: Pick<Piece, 'key'>[], start: number) => {
    phrases ??= build();
    return phrases.at(pieces, start);
  };
}

const rolesAt = phrasesOf<Role>(({ roles }) => roles);
const isMeaning = (role: Role) => MEANINGS.some((meaning) => meaning === role);

export const hasEnding = (key: string, kind: keyof NonNullable<Language['endings']>) =>
  LANGUAGES.some(({ endings }) => endings?.[kind].test(key));

export function tokensOf(text: string): Token[] {
  const pieces = split(text);
  let phrase: ReturnType<typeof rolesAt>[number] | undefined;
  return pieces.map((piece, at) => {
    if (!phrase || phrase.end <= at) [phrase] = rolesAt(pieces, at);
    const roles = piece.isQuoted ? [] : (phrase?.meanings.map(({ name }) => name) ?? []);
    return {
      stem: /^[a-z-]+$/.test(piece.key) ? stemmer(piece.key.replaceAll('-', '')) : piece.key,
      roles,
      language: phrase?.meanings[0]?.language,
      isContent: piece.kind !== 'mark' && roles.every(isMeaning),
      // Spread last: Node 20 is twenty times slower at adding properties after a spread.
      ...piece,
    };
  });
}

/** Whether the token has any of these roles. */
export const is = (token: Token | undefined, ...roles: Role[]) =>
  token?.roles.some((role) => roles.includes(role)) ?? false;

/** The words of a name or a description: `waiveFee` and `waive_fee` are both two. */
export const tokensOfName = (name: string) =>
  tokensOf(name.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').replace(/[_.]/g, ' ')).filter(({ kind }) => kind === 'word');
