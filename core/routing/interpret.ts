import { is } from '../base/language/lexicon.ts';
import type { Interpretation } from './interpretation.ts';
import { START } from './reading/free-text.ts';
import { knows, type Usage } from './reading/grammar.ts';
import { leadOf, moodAt, moodOf } from './reading/mood.ts';
import { LOOKS } from './reading/names.ts';
import type { Objection } from './reading/objection.ts';
import type { Placed } from './reading/placing.ts';
import type { Message, Reading } from './reading/reading.ts';
import { clauseAt, placeBefore, textOf, trimmed } from './reading/sentence.ts';
import { SHAPES } from './reading/shapes.ts';
import { covers, placesIn, type Span, withoutOverlaps } from './reading/span.ts';
import type { Time } from './reading/times.ts';
import type { Candidate } from './routing.ts';

/** What a reading comes to. `isLater` is for a part of a message that follows another, and so may lean on its result. */
export function interpretationOf(reading: Reading, message: Message, isLater: boolean): Interpretation {
  const { grammar, placed, missing, doubts, unknown, calls, borrowed } = reading;
  const { when, otherTime, idle } = timingOf(reading, message);
  const destination = destinationIn(reading, message);
  const channel = when && destination && SHAPES.channel(destination.words) ? destination.words : undefined;
  const unused = [...unusedIn(reading, message), ...(idle ? [idle] : [])].filter(
    (words) => !channel || words.replace(/^\S+ (?=#)/, '') !== channel,
  );
  const guesses = placed.filter(({ field, strength }) =>
    field.kind === 'text' ? strength < START.colon : field.kind === 'name' && strength < LOOKS.markedAlike,
  );
  const lacksWords = missing.some(({ kind }) => !['listed', 'shaped', 'number'].includes(kind));
  const isWhole = guesses.length + unknown.length + unused.length === 0 && !lacksWords;
  const common: Candidate = {
    skill: grammar.skill.name,
    exact: false,
    confirm: true,
    when,
    ...(channel && { channel }),
    ...(!isWhole && { loose: guesses.map(({ field }) => field.name) }),
    ...(Object.keys(doubts).length > 0 && { doubts: Object.keys(doubts), reasons: Object.values(doubts) }),
  };
  const leansOnResult = isLater && missing.length > 0 && message.tokens.some((token) => is(token, 'reference'));
  return {
    picks: calls.map((args) => ({ ...common, args })),
    isComplete: missing.length === 0,
    borrowed: Object.fromEntries(borrowed.map((name) => [name, calls[0]?.[name] ?? null])),
    unused,
    unknown: unknown.flatMap((at) => message.tokens[at]?.text ?? []),
    isNow: message.tokens.some((token) => is(token, 'urgency')),
    isPartial: mayMissMore(reading, message) || isReadByLikeness(reading, message),
    oddVerbs: oddVerbsIn(reading, message),
    objection:
      reading.objection ??
      (channel ? undefined : destination) ??
      (leansOnResult ? { kind: 'dependent', words: message.text } : undefined),
    condition: reading.condition,
    otherTime,
  };
}

/** A time that no argument took says when to run, or what a read is asked about, or is only mentioned. */
function timingOf(
  { grammar, time, about, missing, placed }: Reading,
  message: Message,
): { when?: string; otherTime?: string; idle?: string } {
  if (!time) return {};
  // In "wake 513 tomorrow at 6:15" the day goes with the hour, and is not when to book the call.
  if (time.isOnlyDay && placed.some(({ field }) => field.kind === 'time')) return { otherTime: time.words };
  const isQuestion = about.every((clause) => moodOf(message, clause, grammar.verbs) === 'question');
  if (time.isAhead && (grammar.hasEffects || time.recurs || !(isQuestion || time.isOnlyDay)))
    return { when: time.words };
  const isAskedAbout = !grammar.hasEffects && missing.length === 0 && !(grammar.ignoresDays && time.isOnlyDay);
  return isAskedAbout ? { otherTime: time.words } : { idle: time.words };
}

/** "To ops@example.com" or "in #ops", where no argument takes that. */
function destinationIn({ unplaced }: Reading, message: Message): Objection | undefined {
  const isAddress = (text = '') => SHAPES.email(text) || SHAPES.channel(text);
  const address = unplaced.find(
    ({ start }) => isAddress(message.tokens[start]?.text) && is(message.tokens[start - 1], 'to', 'place'),
  );
  return address && { kind: 'destination', words: textOf(message, address) };
}

function unusedIn(reading: Reading, message: Message): string[] {
  const { grammar, placed, about, asides, unplaced, unknown, time } = reading;
  const { tokens, times } = message;
  const isLength = ({ start }: Span) => times.some((each) => each.start === start && each.kind === 'length');
  const values = unplaced.filter(
    (each) => covers(about, each.start) && !each.isOrdinary && (each.kind !== 'time' || isLength(each)),
  );
  const quotations = unknown
    .filter((at) => tokens[at]?.kind === 'quotation')
    .map((start) => ({ start, end: start + 1 }));
  // "The window is at 6pm" may be a reason, or the time for it.
  const isIdle = (each: Time) =>
    ['clock', 'recurrence'].includes(each.kind) &&
    !covers(placed, each.start) &&
    !grammar.fields.some(({ kind }) => kind === 'request');
  const mentioned = grammar.hasEffects && !time ? times.filter(isIdle) : [];
  const qualifiers = mayMissMore(reading, message) ? [] : qualifiersIn(reading, message);
  const spans = [
    ...asides.map((clause) => trimmed(message, clause)),
    ...ordersBeyond(reading, message),
    ...qualifiers,
    ...values,
    ...quotations,
    ...mentioned,
  ];
  return withoutOverlaps(spans).map((span) => textOf(message, span));
}

/** In "bill the order of ticket 7", looking the order up is not all that was asked. "Send me the logs" asks for no more. */
function ordersBeyond({ grammar, about, unknown }: Reading, message: Message): Span[] {
  const leads = grammar.hasEffects ? [] : about.map((clause) => leadOf(message, clause));
  const isOrder = (at: number) =>
    unknown.includes(at) && message.actions.includes(at) && !is(message.tokens[at + 1], 'speaker');
  return leads.filter(isOrder).map((start) => ({ start, end: start + 1 }));
}

/** Unknown words after a preposition in the request itself, which may narrow it: "in eu-west", "for Frankfurt". */
function qualifiersIn({ grammar, unknown }: Reading, message: Message): Span[] {
  return unknown.flatMap((first) => {
    const start = placeBefore(message, { start: first, end: first });
    const [lead, { end: last }] = [message.tokens[start], clauseAt(message, first)];
    const isQualifier =
      is(lead, 'preposition') &&
      !(
        is(lead, 'to') &&
        !is(message.tokens[first - 1], 'article') &&
        is(message.tokens[first + 1], 'article', 'reference')
      );
    if (!isQualifier || moodAt(message, first, grammar.verbs) !== 'request') return [];
    return { start, end: placesIn({ start: first, end: last }).find((at) => !unknown.includes(at)) ?? last };
  });
}

function mayMissMore({ grammar, placed, unknown }: Reading, message: Message): boolean {
  const isUnset = (field: Usage) =>
    (['name', 'text'].includes(field.kind) || field.hints.length > 0) &&
    !field.isRequired &&
    !placed.some((each) => each.field === field);
  return (
    !grammar.hasEffects &&
    grammar.fields.some(isUnset) &&
    unknown.some((at) => at !== leadOf(message, clauseAt(message, at)))
  );
}

/** A read whose words are all unknown, or whose name may be longer than what was taken. */
function isReadByLikeness({ grammar, placed, unknown, about }: Reading, { tokens }: Message): boolean {
  const isCut = ({ field, end }: Placed) => field.kind === 'name' && unknown.includes(end);
  const isKnown = (at: number) => tokens[at]?.isContent && knows(grammar, tokens[at]);
  return !grammar.hasEffects && unknown.length > 0 && (placed.some(isCut) || !about.flatMap(placesIn).some(isKnown));
}

/** Likeness cannot tell "charge" from "refund", so the card names a verb that no example has. */
function oddVerbsIn({ grammar, about, unknown, hasVerb }: Reading, message: Message): Record<string, string> {
  const leads = about
    .filter((clause) => moodOf(message, clause, grammar.verbs) === 'request')
    .map((clause) => leadOf(message, clause));
  const verb = message.tokens[leads.find((at) => unknown.includes(at)) ?? -1];
  // One character of a script without spaces is no word.
  return grammar.hasEffects && !hasVerb && verb && verb.text.length > 1 ? { [verb.text]: grammar.skill.name } : {};
}
