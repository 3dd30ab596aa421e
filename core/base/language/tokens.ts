export interface Piece {
  /** As it was written. A quotation is without its marks. */
  text: string;
  /** In lower case and plain forms, to compare by. */
  key: string;
  kind: 'word' | 'mark' | 'quotation';
  /** It stood in quotes or in code. */
  isQuoted: boolean;
  /** Where it stands in the text. */
  from: number;
  to: number;
}

/** Past these, words are not looked into, so that the time for a message has a bound. */
export const MAX_PIECES = 120;
const MAX_WORD_LENGTH = 2000;

const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}';
const LETTER = `[[\\p{L}\\p{M}\\p{N}]--[${UNSPACED}]]`;
const QUOTED =
  /```(?:[\w+#-]*\n)?(.+?)\n?```|`([^`]+)`|"([^"]+)"|“([^“”]+)”|„([^„“”]+)[“”]|「([^「」]+)」|(?<!\S)['‘]([^'‘’]+)['’](?!\w)/;
/** JSON stays whole, with the quotes inside it. */
const JSON_VALUE = /(?<!\S)(\{\s*".*\}|\[\s*(?:\{|").*\])(?![^\s.,?!])/;
/** The flag for this would have every class of letters folded, which takes a tenth of a command's time. */
const anyCase = (letters: string) => letters.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
const ADDRESS = `${anyCase('https?')}://[^\\s<>"“”，。${UNSPACED}]*[^\\s<>"“”，。${UNSPACED}.,;:!?'’\\)]`;
const CLITIC = `['’](?:${anyCase('s|re|m|ve|d|ll')})(?!${LETTER})`;
/** Ids, versions, paths, addresses, amounts and names such as O'Brien stay whole. */
const WORD = `(?:(?<!\\S)(?:[.~]{0,2}/|[.\\-](?=${LETTER}))|[@#])?${LETTER}+(?:(?:[_.\\/+@\\-]{1,2}|(?<=\\d)[,:](?=\\d)|(?!${CLITIC})['’])${LETTER}+)*`;
const EMOJI =
  ':(?=\\d{0,9}[a-zA-Z+_])[\\w+\\-]{1,60}:|\\p{Extended_Pictographic}[\\ufe0f\\u200d\\p{Emoji_Modifier}]*|[:;]-?[\\)dD](?!\\w)';
const PIECE = new RegExp(
  `${JSON_VALUE.source}|${QUOTED.source.replace('#-', '#\\-')}|(?<word>${ADDRESS}|${WORD}|${CLITIC}|[${UNSPACED}])|(?<emoji>${EMOJI})|->|[\\S\\n]`,
  'gsv',
);
const CODE_OR_EMPHASIS =
  /```.*?```|`[^`]*`|(?<![^\s("“])(\*{1,3}|_{1,2})(?=[^\s*_])(.{1,300}?)(?<=\S)\1(?=[.,:;!?)”"]*(?:\s|$))/gs;

/** Without odd spaces, and without marks for bold, italics or code around the whole. */
export function tidy(text: string): string {
  return text
    .replace(/[\u200b\u2060\ufeff\u00ad]/g, '')
    .replace(/\p{Zs}/gu, ' ')
    .trim()
    .replace(/^(\*{1,3}|_{1,2}|`)([^\s*_`](?:(?!\1).)*)\1$/s, '$2');
}

/** With blanks for the marks of bold and italics, so that all else keeps its place. */
export const unemphasised = (text: string) =>
  text.replace(CODE_OR_EMPHASIS, (code, mark?: string, words?: string) =>
    mark ? `${' '.repeat(mark.length)}${words}`.padEnd(code.length) : code,
  );

/** Cells in a fence or at the end of a message: two or more lines, each with as many tabs, or in a fence commas. */
export function pastedTableIn(text: string): string | undefined {
  const [, fenced, after] = text.split('```');
  const all = (after === undefined ? text : (fenced ?? '').replace(/^[ct]sv\n/, '')).split('\n').filter(Boolean);
  const lines = after === undefined ? all.slice(all.findLastIndex((line) => !line.includes('\t')) + 1) : all;
  const isRegular = (mark: string) =>
    lines[0]?.includes(mark) &&
    new Set(lines.map((line) => line.replace(/"[^"]*"/g, '').split(mark).length)).size === 1;
  return lines.length > 1 && (isRegular('\t') || (after !== undefined && isRegular(',')))
    ? lines.join('\n')
    : undefined;
}

/**
 * Words, quotations and marks, in order. A script without spaces gives a word for each character. What follows the
 * first `MAX_PIECES` is one quotation.
 */
export function split(text: string): Piece[] {
  const pieces: Piece[] = [];
  for (const match of unemphasised(text).matchAll(PIECE)) {
    const { word, emoji } = match.groups ?? {};
    if (pieces.length === MAX_PIECES) return [...pieces, tailOf(text, match.index)];
    if (emoji) continue;
    const quoted = word ? undefined : match.slice(1).find(Boolean);
    const written = quoted ?? match[0];
    const isLong = written.length > MAX_WORD_LENGTH;
    pieces.push({
      text: written,
      key: isLong ? '' : written.normalize('NFKC').toLowerCase().replaceAll('’', "'"),
      kind: isLong || (quoted && /\s/.test(quoted)) ? 'quotation' : word || quoted ? 'word' : 'mark',
      isQuoted: quoted !== undefined,
      from: match.index,
      to: match.index + match[0].length,
    });
  }
  return pieces;
}

export const tailOf = (text: string, from: number): Piece => ({
  text: text.slice(from),
  key: '',
  kind: 'quotation',
  isQuoted: false,
  from,
  to: text.length,
});
