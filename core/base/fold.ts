/** Letters whose stroke or ligature Unicode does not take apart. */
const PLAIN: Record<string, string> = { ø: 'o', ł: 'l', đ: 'd', æ: 'ae', œ: 'oe', ς: 'σ' };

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
