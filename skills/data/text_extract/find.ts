import { casual, type ParsedResult, zh } from 'chrono-node';
import { LinkifyIt } from 'linkify-it';

/** Where something stands in the text. `end` is not included. */
export interface Found {
  start: number;
  end: number;
}

const linkify = new LinkifyIt({ fuzzyLink: false, fuzzyEmail: false, urlAuth: true })
  .add('mailto:', null)
  .add('//', null);
// Only with www, because README.md and run.sh are host names too.
linkify.add('www.', {
  validate: (text, at, self) => Math.max(self.testSchemaAt(`//${text.slice(at)}`, 'http:', 0) - 2, 0),
});

const CJK = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u;
const LETTER = String.raw`\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{M}\d`;
const EMAIL = new RegExp(
  String.raw`[${LETTER}_][${LETTER}._%+'-]{0,63}@(?:[${LETTER}-]{1,63}\.){1,8}(?!\d)[${LETTER}-]{1,62}[${LETTER}]`,
  'gu',
);
/** Digits with all that holds them together, so that a version or a time is seen whole and left out. */
const FIGURE =
  /(?<![\w.]|\w-(?<![\d-]-))(?:(?<![\d%])[-−+])?\p{Sc}?\.?\d+(?:[.,:]\d+|['’\u00a0\u202f]\d{3}(?!\d))*(?:e[-+]?\d+)?%?/giu;
const NUMBER =
  /^(?:\d*[.,]?\d+|\d{1,3}(?:,\d{2,3})*,\d{3}(?:\.\d+)?|\d{1,3}(?:[.'’\u00a0\u202f]\d{3})+(?:[.,]\d{1,2})?)$/;
const WEEKDAY = /(?:mon|tues|wednes|thurs|fri|satur|sun)day|周|週|星期|礼拜/i;

const spansOf = (text: string, pattern: RegExp, offset = 0): Found[] =>
  [...text.matchAll(pattern)].map(({ index, 0: match }) => ({
    start: offset + index,
    end: offset + index + match.length,
  }));

export function findLinks(text: string): Found[] {
  // Chinese and Japanese put no space around a link.
  const spaced = text
    .replace(/[，。；：！？、（）【】「」《》]/g, ' ')
    .replace(
      new RegExp(`${CJK.source}(?=https?://|www\\.)|(?<=(?://|www\\.)[\\w.-]{1,253}[a-z])${CJK.source}`, 'giu'),
      (each) => ' '.repeat(each.length),
    );
  return (linkify.match(spaced) ?? []).map(({ index, lastIndex }) => ({ start: index, end: lastIndex }));
}

export const findEmails = (text: string) => spansOf(text, EMAIL);

export function findNumbers(text: string): Found[] {
  return spansOf(text, FIGURE).flatMap((span) => {
    const figure = text.slice(span.start, span.end);
    if (NUMBER.test(figure.replace(/^[^\d.]+|(?:e[-+]?\d+)?%?$/gi, ''))) return [span];
    // Too irregular for one number, so the commas are a list's.
    return figure.includes(',') && !/:|\.\d+\./.test(figure) ? spansOf(figure, /[^,]+/g, span.start) : [];
  });
}

export function findDates(text: string): Found[] {
  // No date has so many numerals in a row, and chrono takes quadratic time over them.
  const safe = text.replace(/[〇零一二两兩三四五六七八九十廿卅]{12,}/g, (run) => '#'.repeat(run.length));
  const results = [casual, ...(CJK.test(text) ? [zh.hans, zh.hant] : [])].flatMap((parser) => parser.parse(safe));
  const spans = results
    .filter(namesADate)
    .map(({ index, text }) => ({ start: index, end: index + text.length }))
    .sort((a, b) => a.start - b.start || b.end - a.end);
  const apart: Found[] = [];
  for (const span of spans) if (span.start >= (apart.at(-1)?.end ?? 0)) apart.push(span);
  return apart;
}

/** Chrono also takes "sat", "may", "now", "3/4" and "for 5 days". */
function namesADate({ start, text }: ParsedResult): boolean {
  if (/^(?:now|\d+\/\d+|\d\d?\.\d\d?\.\d\d?)$|^(?:for|within) /i.test(text)) return false;
  if (start.tags().has('result/relativeDate') && !/ago|last|next|^in |[前后後]/i.test(text)) return false;
  return start.isCertain('day') || (start.isCertain('month') && start.isCertain('year')) || WEEKDAY.test(text);
}
