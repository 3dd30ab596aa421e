/** Letters whose stroke or ligature Unicode does not take apart. */
const PLAIN: Record<string, string> = { ø: 'o', ł: 'l', đ: 'd', æ: 'ae', œ: 'oe', ς: 'σ' };
const UNSPACED = /([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー]+)/u;
const segmenter = new Intl.Segmenter('zh', { granularity: 'word' });

/** Without case, accents or width, and with one separator for all that people put between words. */
export function fold(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize()
    .toUpperCase()
    .toLowerCase()
    .replace(/[øłđæœς]/g, (letter) => PLAIN[letter] ?? letter)
    .replace(/[\s._-]+/g, ' ');
}

/** The folded words of a query. 2024-03 stays one word, and 销售报告 becomes two. */
export function wordsOf(query: string): string[] {
  return query
    .split(/[\s,，、*"“”]+/)
    .flatMap((word) => fold(word).split(UNSPACED))
    .flatMap((run) => (UNSPACED.test(run) ? [...segmenter.segment(run)].map(({ segment }) => segment) : [run]))
    .map((word) => word.trim())
    .filter(Boolean);
}
