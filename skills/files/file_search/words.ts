import { fold } from 'skillbot';

const UNSPACED = /([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー]+)/u;
const segmenter = new Intl.Segmenter('zh', { granularity: 'word' });

/** The folded words of a query. 2024-03 stays one word, and 销售报告 becomes two. */
export function wordsOf(query: string): string[] {
  return query
    .split(/[\s,，、*"“”]+/)
    .flatMap((word) => fold(word).split(UNSPACED))
    .flatMap((run) => (UNSPACED.test(run) ? [...segmenter.segment(run)].map(({ segment }) => segment) : [run]))
    .map((word) => word.trim())
    .filter(Boolean);
}
