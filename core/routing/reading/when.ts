import { is } from '../../base/language/lexicon.ts';
import { type Grammar, knows } from './grammar.ts';
import { leadOf, moodAt } from './mood.ts';
import { clauseAt, type Sentence, textOf, trimmed } from './sentence.ts';
import { covers, placesIn, type Span } from './span.ts';
import { type Moment, periodOf, type Time } from './times.ts';

const MAX_TAIL = 3;

/** A time that no argument takes, and that is not now. */
export interface When {
  words: string;
  isAhead: boolean;
  /** It has no hour and does not recur, so for a read it is more likely what is asked about. */
  isOnlyDay: boolean;
  recurs: boolean;
}

/** Whether a time says when the thing is wanted, and is no part of a reason or of a name. */
export function isAboutWhen(grammar: Grammar, sentence: Sentence, time: Time, about: Span[]): boolean {
  const { tokens } = sentence;
  const isStated = ({ start }: Span) => moodAt(sentence, start, grammar.verbs) === 'statement';
  if (isStated(time) && !(about.every(isStated) && covers(about, time.start))) return false;
  const isSkillsOwn = (at: number) => !tokens[at]?.isContent || knows(grammar, tokens[at]);
  if (placesIn(time).every(isSkillsOwn)) return false;
  // "The 3pm meeting" and "quarterly revenue", but not "daily restart the api".
  const next = tokens[time.end];
  const isAdverb =
    time.start === leadOf(sentence, clauseAt(sentence, time.start)) && is(tokens[time.end + 1], 'article', 'speaker');
  const isOneWord = time.kind === 'recurrence' && time.end - time.start === 1;
  return !(
    next?.isContent &&
    (is(tokens[time.start - 1], 'article') ||
      (isOneWord && !isAdverb && !(grammar.hasEffects && grammar.verbs.has(next.stem))))
  );
}

/**
 * A read that takes the whole message finds its own times in it. But "in 10 minutes, count the orders" opens with when
 * to do that. Zero if the message does not.
 */
export function endOfOpeningTime(grammar: Grammar, sentence: Sentence, moment: Moment): number {
  const { tokens, times } = sentence;
  const start = tokens.findIndex((token, at) => token.isContent && !covers(times, at));
  const opening = times.filter(({ end }) => end <= start);
  const end = opening.at(-1)?.end ?? 0;
  const when = whenOf(grammar, sentence, opening, [{ start: end, end: tokens.length }], moment);
  const isPast = opening.some((time) => tenseOf(time, sentence, moment, false) === 'past');
  const isAsked = tokens.slice(0, start).some((token) => is(token, 'interrogative', 'auxiliary'));
  return !grammar.hasEffects && when?.isAhead && !when.isOnlyDay && !isPast && !isAsked ? end : 0;
}

/** With the small words in front of it, which may change its meaning: "until", "around". */
export function withLeadIn({ tokens }: Sentence, { start, end }: Span): Span {
  while (is(tokens[start - 1], 'preposition', 'article') && !is(tokens[start - 1], 'reference')) start--;
  return { start, end };
}

/** `taken` are the values of the sentence. */
export function whenOf(
  grammar: Grammar,
  sentence: Sentence,
  times: Time[],
  taken: Span[],
  moment: Moment,
): When | undefined {
  const points = times.filter(({ kind }) => kind !== 'length');
  const tenses = points.map((time) => tenseOf(time, sentence, moment, grammar.hasEffects));
  if (tenses.every((tense) => tense === 'now')) return undefined;
  const spans = points.map((time) => {
    // "At 6 Berlin time" must not lose its last words.
    const tail = { start: time.end, end: Math.max(trimmed(sentence, clauseAt(sentence, time.start)).end, time.end) };
    const isOther = (at: number) =>
      covers([...taken, ...times], at) ||
      knows(grammar, sentence.tokens[at]) ||
      is(sentence.tokens[at], 'reference', 'filler');
    const isOwn = tail.end - tail.start <= MAX_TAIL && !placesIn(tail).some(isOther);
    return withLeadIn(sentence, { start: time.start, end: isOwn ? tail.end : time.end });
  });
  return {
    words: spans.map((span) => textOf(sentence, span)).join(' '),
    isAhead: tenses.includes('ahead') && !spans.every(({ start }) => is(sentence.tokens[start], 'bound')),
    recurs: points.some(({ kind }) => kind === 'recurrence'),
    isOnlyDay: points.every(({ kind, slots }) => kind === 'day' && !slots.daypart),
  };
}

function tenseOf(time: Time, sentence: Sentence, moment: Moment, hasEffects: boolean): 'past' | 'now' | 'ahead' {
  const { kind, slots } = time;
  if (kind === 'distance') return ((slots.offset?.[0] ?? slots.window)?.count ?? 0) < 0 ? 'past' : 'ahead';
  const [period, today] =
    kind === 'day' ? [textOf(sentence, time), 'today'].map((words) => periodOf(words, moment)) : [];
  if (typeof period !== 'object' || typeof today !== 'object') return 'ahead';
  if (period.end < today.start) return 'past';
  // Who is on call tonight is known now. A restart tonight must wait.
  return period.start > today.start || (slots.daypart && hasEffects) ? 'ahead' : 'now';
}
