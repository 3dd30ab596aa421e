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

const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}';
const LETTER = `[[\\p{L}\\p{M}\\p{N}]--[${UNSPACED}]]`;
const QUOTED =
  /```(?:[\w+#-]*\n)?(.+?)\n?```|`([^`]+)`|"([^"]+)"|“([^”]+)”|„([^“”]+)[“”]|「([^」]+)」|(?<!\S)['‘]([^'’]+)['’](?!\w)/;
const ADDRESS = `https?://[^\\s<>"“”，。${UNSPACED}]*[^\\s<>"“”，。${UNSPACED}.,;:!?'’\\)]`;
/** Ids, versions, paths, addresses and amounts stay whole. */
const WORD = `(?:(?<!\\S)(?:[.~]{0,2}/|[.\\-](?=${LETTER}))|[@#])?${LETTER}+(?:(?:[_.\\/+@\\-]{1,2}|(?<=\\d)[,:](?=\\d)|(?<=n)['’](?=t))${LETTER}+)*`;
const EMOJI =
  ':[a-z0-9_+\\-]*[a-z+][a-z0-9_+\\-]*:|\\p{Extended_Pictographic}[\\ufe0f\\u200d\\p{Emoji_Modifier}]*|[:;]-?[\\)D](?!\\w)';
const CLITIC = `['’](?:s|re|m|ve|d|ll)(?!${LETTER})`;
const PIECE = new RegExp(
  `${QUOTED.source.replace('#-', '#\\-')}|(?<word>${ADDRESS}|${WORD}|${CLITIC}|[${UNSPACED}])|(?<emoji>${EMOJI})|->|[\\S\\n]`,
  'gisv',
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
  const [, fenced] = /```(?:[ct]sv\n)?\n*(.+?)\n*```/s.exec(text) ?? [];
  const lines =
    fenced?.split('\n') ?? text.split('\n').slice(text.split('\n').findLastIndex((line) => !line.includes('\t')) + 1);
  const isRegular = (mark: string) =>
    lines[0]?.includes(mark) &&
    new Set(lines.map((line) => line.replace(/"[^"]*"/g, '').split(mark).length)).size === 1;
  return lines.length > 1 && (isRegular('\t') || (fenced && isRegular(','))) ? lines.join('\n') : undefined;
}

/** Words, quotations and marks, in order. A script without spaces gives a word for each character. */
export function split(text: string): Piece[] {
  return [...unemphasised(text).matchAll(PIECE)].flatMap((match): Piece | [] => {
    const { word, emoji } = match.groups ?? {};
    if (emoji) return [];
    const quoted = word ? undefined : match.slice(1).find(Boolean);
    const written = quoted ?? match[0];
    return {
      text: written,
      key: written.normalize('NFKC').toLowerCase().replaceAll('’', "'"),
      kind: quoted && /\s/.test(quoted) ? 'quotation' : word || quoted ? 'word' : 'mark',
      isQuoted: quoted !== undefined,
      from: match.index,
      to: match.index + match[0].length,
    };
  });
}
