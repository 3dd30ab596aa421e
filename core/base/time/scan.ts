import { CHINESE } from './chinese.ts';
import { ENGLISH } from './english.ts';
import type { Rule, Term } from './parts.ts';
import { ZONES } from './zones.ts';

const LETTER = 'a-z0-9_\\u00c0-\\u024f';
const WORD = new RegExp(`[${LETTER}]+(?:[-./:@'][${LETTER}]+)*|\\S`, 'y');
/** A term ends where its word does, and not inside a number, a file name, an address or a possessive. */
const END = `(?:(?<![${LETTER}])|(?![${LETTER}@]|[.:'][${LETTER}]|(?<=\\d)[-/]\\d))`;

const compile = (rules: Rule[], end: string) =>
  rules.map(([pattern, meaning, weak]) => {
    const source = pattern.replaceAll(' ?', '\\s*').replaceAll(' ', '\\s+');
    return { pattern: new RegExp(`(?:${source})${end}`, 'y'), meaning, weak: Boolean(weak) };
  });
const GRAMMAR = compile([...ENGLISH, ...ZONES], END);
let withChinese: typeof GRAMMAR | undefined;

/**
 * Plain forms of wide digits, curly quotes and dashes. The length stays, so that places in the text do.
 * In lower case, since the rules take four times as long to compile if they ignore case.
 */
const plain = (text: string) =>
  text
    .replace(/[！-～]/g, (character) => character.normalize('NFKC'))
    .replace(/[‐‑–—]/g, '-')
    .replaceAll('’', "'")
    .replaceAll('İ', 'i')
    .toLowerCase();

/** The terms of a text, in order. At each place the longest wins, and of equals the first rule. */
export function scan(written: string): Term[] {
  const text = plain(written);
  if (/\p{sc=Han}/u.test(text)) withChinese ??= [...GRAMMAR, ...compile(CHINESE, '')];
  const terms: Term[] = [];
  for (let start = text.search(/\S/); start >= 0 && start < text.length; ) {
    let best: Term | undefined;
    for (const { pattern, meaning, weak } of withChinese ?? GRAMMAR) {
      pattern.lastIndex = start;
      const match = pattern.exec(text);
      const end = start + (match?.[0].length ?? 0);
      const slots = match && end > (best?.end ?? start) ? meaning(match.groups ?? {}) : undefined;
      if (slots) best = { text: written.slice(start, end), start, end, slots, weak };
    }
    if (best) terms.push(best);
    WORD.lastIndex = start;
    start = best?.end ?? start + (WORD.exec(text)?.[0].length ?? 1);
    while (/\s/.test(text.charAt(start))) start++;
  }
  return terms;
}

/** What stands between and around the terms. */
export function wordsBeside(text: string, terms: Pick<Term, 'start' | 'end'>[]): string[] {
  return [0, ...terms.map(({ end }) => end)].map((from, at) => text.slice(from, terms[at]?.start));
}
