import { hasEnding, is } from '../base/language/lexicon.ts';
import { MAX_PIECES } from '../base/language/tokens.ts';
import { START } from './reading/free-text.ts';
import { knows } from './reading/grammar.ts';
import { leadOf, moodOf } from './reading/mood.ts';
import { LOOKS } from './reading/names.ts';
import type { Reader } from './reading/reader.ts';
import type { Message, Reading } from './reading/reading.ts';
import { tokensIn, trimmed, verbatimOf } from './reading/sentence.ts';
import { covers, overlaps, placesIn, type Span } from './reading/span.ts';
import type { RequestPart } from './routing.ts';

const MAX_PARTS = 16;

/** The skill that some words surely ask for, given the parts that came before them. */
export type Decide = (text: string, earlier: RequestPart[]) => Promise<string | undefined>;

/** The requests in a message, if there are several. `whole` is how it reads as one request for the likeliest skill. */
export async function partsOf(
  reader: Reader,
  message: Message,
  whole: Reading | undefined,
  decide: Decide,
): Promise<RequestPart[] | undefined> {
  const starts = startsOf(message, whole, reader.verbs);
  // Too many parts, or a message that was cut, are read as one request, which then says what it did not use.
  if (starts.length < 2 || starts.length > MAX_PARTS || message.tokens.length > MAX_PIECES) return undefined;
  const wordsOf = (span: Span) => verbatimOf(message, trimmed(message, span));
  const readAs = (skill: string, span: Span) => reader.read([skill], reader.parse(wordsOf(span), message.moment))[0];
  const groups: (Span & { skill: string | undefined })[] = [];
  const partsSoFar = () => groups.flatMap(({ skill, ...span }) => (skill ? { skill, text: wordsOf(span) } : []));

  for (const [at, start] of starts.entries()) {
    const [span, last] = [{ start, end: starts[at + 1] ?? message.tokens.length }, groups.at(-1)];
    const relation = last?.skill ? relationOf(readAs(last.skill, last), readAs(last.skill, span)) : undefined;
    // Two values for one argument are a sign of two calls, even where neither half is sure by itself.
    const likely = at === 0 && whole && Object.keys(whole.doubts).length > 0 ? whole.grammar.skill.name : undefined;
    const skill = relation?.isExplained ? last?.skill : ((await decide(wordsOf(span), partsSoFar())) ?? likely);
    const isOwnCall = skill && last?.skill && (skill !== last.skill || relation?.isAnother);
    if (last && !isOwnCall) Object.assign(last, { end: span.end, skill: last.skill ?? skill });
    else groups.push({ ...span, skill });
  }
  return groups.length > 1 ? partsSoFar() : undefined;
}

/** "And waive the fee" says more about the same call, and "and worker in staging" makes another of its kind. */
function relationOf(first: Reading | undefined, next: Reading | undefined) {
  if (!first || !next) return undefined;
  const isGuess = ({ field, strength }: Reading['placed'][number]) =>
    field.kind === 'text' || (field.kind === 'name' && strength < LOOKS.markedAlike);
  const repeats = next.placed.filter(({ field }) => first.placed.some((each) => each.field === field));
  const isExplained =
    next.unknown.length + next.unplaced.length === 0 && (!next.placed.some(isGuess) || !repeats.every(isGuess));
  return { isExplained, isAnother: repeats.length > 0 };
}

/** Where the requests may begin. */
function startsOf(message: Message, whole: Reading | undefined, verbs: Set<string>): number[] {
  const { tokens, clauses, mentions, topics } = message;
  const asks = (clause: Span) =>
    moodOf(message, clause, verbs) !== 'statement' && tokensIn(message, clause).some(({ isContent }) => isContent);
  const isOpen = (at: number) =>
    !whole || (tokens[at]?.isContent && !covers(whole.placed, at) && !knows(whole.grammar, tokens[at]));
  const isClear = whole && Object.keys(whole.doubts).length === 0;
  // A prohibition or a condition may cover any part.
  if (tokens.some((token) => is(token, 'prohibition')) || whole?.objection?.kind === 'condition') return [0];
  if (isClear && !clauses.filter(asks).flatMap(placesIn).some(isOpen)) return [0];

  const isComplete = isClear && whole.missing.length === 0 && whole.unplaced.every(({ kind }) => kind === 'name');
  const texts =
    whole?.placed.filter(({ field, strength }) => field.kind === 'text' && strength >= START.introduced) ?? [];
  const opens = (clause: Span, at: number) => {
    const lead = leadOf(message, clause);
    const [first, joints] = [tokens[lead], tokens.slice(clause.start, lead)];
    const isVerb = first && verbs.has(first.stem) && !hasEnding(first.key, 'progressive');
    const isPlain = isVerb || is(first, 'interrogative', 'auxiliary') || joints.some((token) => is(token, 'polite'));
    const isJoined = joints.some(
      (token) => is(token, 'and', 'sequence') || /^[;?.!。\n]$/.test(token.key) || (isPlain && token.key === ','),
    );
    const [before, after] = [clause.start - 1, lead].map((place) =>
      mentions.find((mention) => covers([mention], place)),
    );
    const continuesList = before?.label && before.label === after?.label;
    // "Starting today and ending Friday" is of one call.
    const isNewTopic = topics.some((place) => covers([clause], place) && isOpen(place));
    const isTaken =
      isComplete &&
      !isPlain &&
      !isNewTopic &&
      whole.placed.some((each) => each.field.kind !== 'text' && overlaps(each, clause));
    return (
      isJoined && asks(clause) && clauses.slice(0, at).some(asks) && !continuesList && !isTaken && !covers(texts, lead)
    );
  };
  return [0, ...clauses.filter(opens).map(({ start }) => start)];
}
