import { is, type Token, tokensOf } from '../../base/language/lexicon.ts';
import { MAX_PIECES, pastedTableIn, tailOf, tidy, unemphasised } from '../../base/language/tokens.ts';
import { type Numeral, numeralsIn } from './numbers.ts';
import { covers, type Span } from './span.ts';
import { type Moment, type Time, timesIn } from './times.ts';

/** A message as far as it can be read without knowing any skill. */
export interface Sentence {
  /** Without the marks of bold and italics, which `written` has in the same places. */
  text: string;
  written: string;
  tokens: Token[];
  /** Each begins with the marks and words that join it to the one before. Together they are all the tokens. */
  clauses: Span[];
  numerals: Numeral[];
  times: Time[];
  /** Cells that were pasted into it. */
  tables: Span[];
}

/** A sentence as one skill meets it. */
export interface Scene {
  sentence: Sentence;
  moment: Moment;
  /** Whether the word has a meaning of its own here. */
  isKnown(token: Token): boolean;
}

const PAUSE = /^[,;:.!?\n—–\-()。]$/;

export const isPause = (token: Token | undefined) => token?.kind === 'mark' && PAUSE.test(token.key);

export const isJoint = (token: Token | undefined) => isPause(token) || is(token, 'and', 'sequence', 'subordinate');

export function sentenceOf(message: string): Sentence {
  const table = message.includes('```') ? undefined : pastedTableIn(message);
  const written = tidy(table ? message.replace(table, () => `\`\`\`\n${table}\n\`\`\``) : message);
  const text = unemphasised(written);
  const tokens = shortened(
    written,
    tokensOf(written).filter(({ key }, at, all) => key !== '.' || !is(all[at - 1], 'title')),
  );
  const times = timesIn(text, tokens);
  const starts = [...tokens.keys()].filter(
    (at) => at === 0 || (isJoint(tokens[at]) && !isJoint(tokens[at - 1]) && !covers(times, at)),
  );
  const clauses = starts.map((start, at) => ({ start, end: starts[at + 1] ?? tokens.length }));
  const tables = tokens.flatMap((token, start) =>
    token.kind === 'quotation' && pastedTableIn(`\`\`\`${token.text}\`\`\``) ? { start, end: start + 1 } : [],
  );
  return { tables, text, written, tokens, clauses, times, numerals: numeralsIn(tokens) };
}

/** A long message is a request with something pasted after it, which is read as one quotation. */
function shortened(text: string, tokens: Token[]): Token[] {
  const start = tokens.length > MAX_PIECES ? tokens.findIndex(({ key }) => key === ':' || key === '\n') + 1 : 0;
  const [first, tail] = [tokens.slice(start).find(({ key }) => key !== '\n'), tokens.at(-1)];
  return start > 0 && first && tail
    ? [...tokens.slice(0, start), { ...tail, ...tailOf(text, first.from), isQuoted: true }]
    : tokens;
}

/** The words of a span. A quotation by itself loses its marks. */
export function textOf({ text, tokens }: Sentence, { start, end }: Span): string {
  if (end - start === 1) return tokens[start]?.text ?? '';
  return text.slice(tokens[start]?.from, tokens[end - 1]?.to ?? 0).replace(/ {2,}/g, ' ');
}

/** For free text, which keeps its spaces and its emphasis. */
export function verbatimOf(sentence: Sentence, span: Span): string {
  const { text, written, tokens } = sentence;
  if (span.end - span.start === 1) return textOf(sentence, span);
  let [from, to] = [tokens[span.start]?.from ?? 0, tokens[span.end - 1]?.to ?? 0];
  while (text[from - 1] !== written[from - 1]) from--;
  while (text[to] !== written[to]) to++;
  return written.slice(from, to).replace(/^([*_]+)([^*_]+)\1$/, '$2');
}

export const tokensIn = ({ tokens }: Sentence, { start, end }: Span) => tokens.slice(start, end);

export const clauseAt = ({ clauses }: Sentence, at: number): Span =>
  clauses.find(({ end }) => at < end) ?? { start: at, end: at };

const isSlight = (token: Token | undefined) => is(token, 'article', 'filler') && !is(token, 'reference');

/** The place of the word or mark that leads up to a span, past any article. */
export function placeBefore({ tokens }: Sentence, { start }: Span): number {
  let at = start - 1;
  while (isSlight(tokens[at])) at--;
  return at;
}

export function placeAfter({ tokens }: Sentence, { end }: Span): number {
  let at = end;
  while (isSlight(tokens[at])) at++;
  return at;
}

/** The span without the marks and courtesies at its ends. */
export function trimmed({ tokens }: Sentence, { start, end }: Span): Span {
  const isTrim = (token: Token | undefined) => isPause(token) || is(token, 'polite', 'thanks', 'greeting');
  while (start < end && (isTrim(tokens[start]) || isJoint(tokens[start]))) start++;
  while (start < end && isTrim(tokens[end - 1]) && tokens[end - 1]?.key !== ')') end--;
  return { start, end };
}
