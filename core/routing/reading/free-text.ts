import { is } from '../../base/language/lexicon.ts';
import { type Grammar, knows, openingOf, type Usage } from './grammar.ts';
import { leadOf } from './mood.ts';
import { clauseAt, isPause, type Sentence, tokensIn, trimmed, verbatimOf } from './sentence.ts';
import { styleOf } from './shapes.ts';
import { covers, placesIn, type Span, type Value } from './span.ts';

/** How surely each kind of beginning starts free text. */
export const START = { quoted: 1.6, colon: 1.4, introduced: 0.9, placed: 0.6, guessed: 0.2 };
const MAX_STARTS = 8;
const MAX_ENDS = 4;

type Start = Pick<Value, 'start' | 'strength'>;

/** The stretches of a sentence that could be the free text of one argument. `values` are the skill's other finds. */
export function textsFor(field: Usage, grammar: Grammar, sentence: Sentence, values: Span[]): Value[] {
  const { tokens, clauses } = sentence;
  const isOwn = (at: number) =>
    tokens[at]?.isContent && !knows(grammar, tokens[at]) && !covers(values, at) && styleOf(tokens[at]) !== 'identifier';
  const isVerb = (at: number) =>
    at === leadOf(sentence, clauseAt(sentence, at)) &&
    (is(tokens[at + 1], 'article', 'reference') || values.some(({ start }) => start === at + 1));
  // With nothing to lead up to it, it begins with the first word of a clause that is not the skill's own.
  const guessed = clauses.flatMap((clause) => placesIn(clause).find((at) => isOwn(at) && !isVerb(at)) ?? []);
  const marked = [...tokens.keys()].flatMap((at) => startAfter(field, sentence, at) ?? []);
  const isIntroduced = (first: number) =>
    marked.some(
      ({ start, strength }) =>
        strength >= START.introduced && start <= first && start >= clauseAt(sentence, first).start,
    );
  const starts = marked
    .concat(
      guessed
        .filter((first) => !isIntroduced(first))
        .map((first) => ({
          start: first - Number(is(tokens[first - 1], 'article') && covers(values, first - 2)),
          strength: START.guessed,
        })),
    )
    .filter((start) => start.strength >= START.colon || !followsReference(sentence, start))
    // No card would show that "the sales report" was taken for the text itself.
    .filter(({ start }) => grammar.hasEffects || !field.isSetOff || isPause(tokens[start - 1]))
    .sort((a, b) => b.strength - a.strength)
    .slice(0, MAX_STARTS);

  const stretches = starts.flatMap(({ start, strength }) => {
    if (strength >= START.colon) return start < tokens.length ? [{ start, end: tokens.length, strength }] : [];
    if (field.openings) return [];
    const saysSomething = (span: Span) =>
      placesIn(span).some((at) => (strength >= START.introduced ? tokens[at]?.isContent : isOwn(at)));
    return stretchesFrom(sentence, start, values)
      .filter((span) => !field.words.some((word) => is(word, 'code')) || looksLikeCode(field, grammar, sentence, span))
      .filter(
        (span) =>
          saysSomething(span) &&
          !(strength < START.introduced && (isVerb(span.start) || grammar.verbs.has(tokens[span.start]?.stem ?? ''))),
      )
      .map((span) => ({ ...span, strength }));
  });
  const quoted = tokens.flatMap(({ isQuoted }, start) =>
    isQuoted && !covers(values, start) ? { start, end: start + 1, strength: START.quoted } : [],
  );
  const code = formulaIn(field, grammar, sentence, values).map((span) => ({ ...span, strength: START.introduced }));
  return [...quoted, ...stretches, ...code].map((span) => ({ ...span, value: verbatimOf(sentence, span) }));
}

function startAfter(field: Usage, { tokens }: Sentence, at: number): Start | undefined {
  const [token, next] = [tokens[at], tokens[at + 1]];
  const start = at + 1;
  if (!token || next?.key === ':') return undefined;
  if (token.key === ':' || token.key === '\n')
    return { start: start + Number(next?.key === '\n'), strength: START.colon };
  if (isPause(token))
    return { start, strength: field.before.has(token.stem) || /[-–—]/.test(token.key) ? START.placed : START.guessed };
  // "Because of" and "saying that" introduce it together.
  if (is(token, 'introducer') && is(next, 'introducer') && !is(next, 'to')) return undefined;
  const isShown = field.before.has(token.stem) || field.words.some(({ stem }) => stem === token.stem);
  if (isShown || is(token, 'introducer'))
    return { start, strength: isShown || !is(token, 'preposition', 'reference') ? START.introduced : START.placed };
  return undefined;
}

/** Code that nothing sets off must stand where the examples have it, and read as no sentence does. */
function looksLikeCode({ before }: Usage, { hasEffects }: Grammar, sentence: Sentence, span: Span): boolean {
  const words = tokensIn(sentence, span);
  const isProse = words.some(
    (word) => word.kind === 'word' && (!word.isContent || (hasEffects && /\P{ASCII}/u.test(word.key))),
  );
  return !isProse && before.has(sentence.tokens[span.start - 1]?.stem ?? '');
}

/**
 * Where the examples turn words into code, any word around it may be part of it: "the square root of 81 + 19". So it is
 * taken only whole, with nothing beside it but the skill's verb and its other values.
 */
function formulaIn({ openings }: Usage, grammar: Grammar, sentence: Sentence, values: Span[]): Span[] {
  const { tokens } = sentence;
  const start = tokens.findIndex((token) => openings?.has(openingOf(token)));
  const isSlight = (at: number) =>
    covers(values, at) || (tokens[at]?.kind === 'mark' ? /^[,.?:]$/.test(tokens[at].key) : !tokens[at]?.isContent);
  const isVerb = (at: number) => grammar.verbs.has(tokens[at]?.stem ?? '');
  const leadsUp = (at: number) => isSlight(at) || isVerb(at) || (isVerb(at - 1) && knows(grammar, tokens[at]));
  if (start < 0 || is(tokens[start - 1], 'preposition', 'and') || !placesIn({ start: 0, end: start }).every(leadsUp))
    return [];
  return [{ start, end: [...tokens.keys()].findLastIndex((at) => at === start || !isSlight(at)) + 1 }];
}

/** In "log it for maintenance", the text is what "it" stands for, and not what follows. */
function followsReference(sentence: Sentence, { start, strength }: Start): boolean {
  const { tokens } = sentence;
  const isPronoun = (at: number) =>
    is(tokens[at], 'reference') &&
    !is(tokens[at], 'introducer') &&
    (!tokens[at + 1]?.isContent || !is(tokens[at], 'article')) &&
    !is(tokens[at + 1], 'auxiliary');
  const from = leadOf(sentence, clauseAt(sentence, start)) + 1;
  return (
    (isPronoun(start) && (!tokens[start + 1] || is(tokens[start + 1], 'preposition') || isPause(tokens[start + 1]))) ||
    (strength < START.introduced && placesIn({ start: from, end: Math.max(from, start) }).some(isPronoun))
  );
}

/** It may run to the end, or stop where something else begins. */
function stretchesFrom(sentence: Sentence, from: number, values: Span[]): Span[] {
  const { tokens } = sentence;
  const { start, end: last } = trimmed(sentence, { start: from, end: tokens.length });
  const isSmall = (at: number) => is(tokens[at], 'preposition', 'and', 'auxiliary');
  const cuts = placesIn({ start, end: last }).filter(
    (at) => at > start && (isPause(tokens[at]) || isSmall(at) || values.some((value) => value.start === at)),
  );
  return [...new Set([last, Math.min(clauseAt(sentence, start).end, last), ...cuts.slice(-MAX_ENDS)])]
    .map((end) => trimmed(sentence, { start, end }))
    .filter(({ end }) => start < end && (end === last || !(isSmall(end - 1) || is(tokens[end - 1], 'article'))));
}
