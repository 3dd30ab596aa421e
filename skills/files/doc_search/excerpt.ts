import { windowsOf } from './passages.ts';
import { subjectOf, termsOf } from './terms.ts';

const MAX_BYTES = 700;

/** A short passage whole. Of a long one, the stretch that has most of the question's words. */
export function excerptOf(text: string, question: string): string {
  if (Buffer.byteLength(text) <= MAX_BYTES) return text;
  const [windows, subject] = [windowsOf(text), subjectOf(question)];
  const terms = windows.map((window) => new Set(termsOf(window)));
  // A word that is all over the passage says little about where the answer is.
  const weightOf = (term: string) => 1 / terms.filter((each) => each.has(term)).length;
  const scores = terms.map((each) => subject.reduce((sum, term) => sum + (each.has(term) ? weightOf(term) : 0), 0));
  const best = scores.indexOf(Math.max(...scores));
  const first = (scores[best - 1] ?? -1) > (scores[best + 1] ?? -1) ? best - 1 : best;
  const [head = '', tail = ''] = windows.slice(first, first + 2);
  const start = text.indexOf(head);
  const end = text.indexOf(tail, start + head.length) + tail.length;
  return `${start > 0 ? '… ' : ''}${text.slice(start, end)}${end < text.length ? ' …' : ''}`;
}
