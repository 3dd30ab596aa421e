/** Lengths are in UTF-8 bytes, which makes a Chinese text count about as much as its English translation. */
const [MIN_PASSAGE_BYTES, MAX_PASSAGE_BYTES] = [150, 2000];
/** Well inside the 128 tokens that an encoder reads. */
const WINDOW_BYTES = 320;
const MAX_HEADING_LENGTH = 120;

export interface Passage {
  /** With the headings above it: "Leave > Parents". */
  heading?: string | undefined;
  page?: number | undefined;
  text: string;
}

/** A document's paragraphs. A very short one joins the next, and a long one is cut between sentences. */
export function* passagesOf(name: string, pages: string[]): Generator<Passage> {
  for (const [at, text] of pages.entries()) {
    const page = /\.pdf$/i.test(name) ? at + 1 : undefined;
    const sections = /\.(md|markdown|docx)$/i.test(name) ? sectionsOf(text) : [{ heading: undefined, text }];
    for (const { heading, text } of sections)
      for (const paragraph of paragraphsOf(text))
        for (const piece of pack(paragraph, MAX_PASSAGE_BYTES)) yield { heading, page, text: piece };
  }
}

/** A passage in pieces of a sentence or two. */
export const windowsOf = (text: string) => [...pack(text, WINDOW_BYTES)];

function* sectionsOf(markdown: string): Generator<Passage> {
  const headings: string[] = [];
  let [lines, fence]: [string[], string | undefined] = [[], undefined];
  const section = () => ({ heading: headings.filter(Boolean).join(' > ') || undefined, text: lines.join('\n') });
  for (const line of markdown.replace(/^---\n(?=\w+:).*?\n---\n/s, '').split('\n')) {
    const mark = /^ {0,3}(```|~~~)/.exec(line)?.[1];
    if (mark && (fence ?? mark) === mark) fence = fence ? undefined : mark;
    const hashes = fence ? undefined : /^#{1,6}(?=\s)/.exec(line)?.[0];
    const isUnderline = !fence && /^(={3,}|-{3,}) *$/.test(line) && lines.at(-1) && !lines.at(-2);
    if (!hashes && !isUnderline) {
      if (!mark) lines.push(line);
      continue;
    }
    const title = (hashes ? line.slice(hashes.length) : (lines.pop() ?? '')).slice(0, MAX_HEADING_LENGTH);
    yield section();
    lines = [];
    headings.length = (hashes?.length ?? (line.startsWith('=') ? 1 : 2)) - 1;
    headings.push(
      title
        .replace(/\s#+\s*$/, '')
        .trim()
        .toWellFormed(),
    );
  }
  yield section();
}

function* paragraphsOf(text: string): Generator<string> {
  let held = '';
  for (const paragraph of text.replace(/[^\S\n]+/g, ' ').split(/\n ?\n/)) {
    held = `${held}\n${unwrap(paragraph.trim())}`.trim();
    if (Buffer.byteLength(held) < MIN_PASSAGE_BYTES) continue;
    yield held;
    held = '';
  }
  if (held) yield held;
}

/** Joins lines that were only wrapped, which items of a list and rows of a table are not. */
function unwrap(paragraph: string): string {
  return paragraph
    .replace(/ ?\n ?/g, '\n')
    .replace(/(?<=[\p{sc=Han}，。、；])\n(?=\p{sc=Han})/gu, '')
    .replace(/\n(?!([-*+>]|\d+[.)]) |.{0,200}\|)/g, ' ');
}

/** Whole sentences up to a length. A longer sentence is cut at a space if it has one. */
function* pack(text: string, maxBytes: number): Generator<string> {
  let held = '';
  for (const sentence of text.split(/(?<=[.!?] |[。！？\n])/)) {
    const parts = Buffer.byteLength(sentence) > maxBytes ? sentence.match(/\S{1,40}\s*/gu) : [sentence];
    for (const part of parts ?? []) {
      if (held.trim() && Buffer.byteLength(held + part) > maxBytes) {
        yield held.trim();
        held = '';
      }
      held += part;
    }
  }
  if (held.trim()) yield held.trim();
}
