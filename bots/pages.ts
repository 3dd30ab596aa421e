/**
 * Encoded pieces, each within the limit after encoding. Cuts fall at line ends where they can, never inside a
 * character.
 */
export function split(text: string, limit: number, encode: (piece: string) => string): string[] {
  const pieces: string[] = [];
  for (let rest = text; rest; ) {
    let end = Math.min(rest.length, limit);
    for (let size = encode(rest.slice(0, end)).length; size > limit; size = encode(rest.slice(0, end)).length) {
      end = Math.floor((end * limit) / size);
    }
    const newline = end < rest.length ? rest.lastIndexOf('\n', end) : -1;
    if (newline > end / 2) end = newline;
    else if (end < rest.length && /[\udc00-\udfff]/.test(rest.charAt(end))) end -= 1;
    pieces.push(encode(rest.slice(0, end)));
    rest = rest.slice(end === newline ? end + 1 : end);
  }
  return pieces;
}

/** Fills pages in order. There is always at least one. */
export function pack<T>(items: T[], capacity: number, sizeOf: (item: T) => number): T[][] {
  const pages: T[][] = [];
  let page: T[] = [];
  let used = 0;
  for (const item of items) {
    if (page.length > 0 && used + sizeOf(item) > capacity) {
      pages.push(page);
      [page, used] = [[], 0];
    }
    page.push(item);
    used += sizeOf(item);
  }
  return [...pages, page];
}

/** A zero-width space keeps backticks in the text from closing the fence. */
export const fenced = (code: string) => `\`\`\`\n${code.replace(/`{3,}/g, (run) => [...run].join('\u200b'))}\n\`\`\``;

export const monospaced = (text: string) => (/[`\n]/.test(text) ? text : `\`${text}\``);
