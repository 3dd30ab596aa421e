import { abridge } from '../base/content.ts';
import type { JsonObject } from '../base/json.ts';
import { is } from '../base/language/lexicon.ts';
import { textOf as spelled } from '../base/template.ts';
import { START } from './reading/free-text.ts';
import type { Usage } from './reading/grammar.ts';
import { leadOf, moodOf } from './reading/mood.ts';
import type { Objection } from './reading/objection.ts';
import type { Message, Reading } from './reading/reading.ts';
import { clauseAt, textOf, trimmed } from './reading/sentence.ts';
import { covers, type Span, withoutOverlaps } from './reading/span.ts';
import type { Candidate } from './routing.ts';

/** What to do about a message, once its skills are chosen. */
export interface Interpretation {
  picks: Candidate[];
  /** No required argument is missing. */
  isComplete: boolean;
  /** The values that came from the thread, each after its argument's name. */
  borrowed: string[];
  /** Words that may matter, and that no skill took. */
  unused: string[];
  objection: Objection | undefined;
  /** The arguments of a read that had room for more, if some words were not understood. No card will show them. */
  partial: JsonObject | undefined;
  /** The words of a time that a question is about, and that its skill cannot take. */
  otherTime: string | undefined;
}

/** `isLater` is for a part of a message that follows another, and so may lean on its result. */
export function interpretationOf(reading: Reading, message: Message, isLater: boolean): Interpretation {
  const { grammar, placed, about, time, doubts, unknown } = reading;
  const skill = grammar.skill.name;
  const isQuestion = about.every((clause) => moodOf(message, clause, grammar.verbs) === 'question');
  const isComplete = reading.missing.length === 0;
  const when =
    time?.isAhead && (grammar.hasEffects || time.recurs || !(isQuestion || time.isOnlyDay)) ? time.words : undefined;
  const otherTime =
    time && !when && !grammar.hasEffects && isComplete && !(grammar.ignoresDays && time.isOnlyDay)
      ? time.words
      : undefined;

  const address = reading.unplaced.find(({ kind, start }) => {
    const isAddress = kind === 'address' || (kind === 'shaped' && message.tokens[start]?.key.includes('@'));
    return isAddress && is(message.tokens[start - 1], 'to', 'place');
  });
  const leansOnResult = isLater && reading.missing.length > 0 && message.tokens.some((token) => is(token, 'reference'));
  const objection =
    reading.objection ??
    (address && { kind: 'destination' as const, words: textOf(message, address) }) ??
    (leansOnResult ? { kind: 'dependent' as const, words: message.text } : undefined);

  const unused = [...unusedIn(reading, message), ...(time && !when && !otherTime ? [time.words] : [])];
  const [first = {}] = reading.calls;

  const loose = placed.filter(({ field, strength }) =>
    field.kind === 'text' ? strength < START.colon : field.kind === 'name' && strength < 0.7,
  );
  const lacksWords = reading.missing.some(({ kind }) => !['listed', 'shaped', 'number'].includes(kind));
  const isWhole = loose.length + unknown.length + unused.length === 0 && !lacksWords;
  const picks = reading.calls.map(
    (args): Candidate => ({
      skill,
      exact: false,
      confirm: true,
      args,
      when,
      ...(!isWhole && { loose: loose.map(({ field }) => field.name) }),
      ...(Object.keys(doubts).length > 0 && { doubts: Object.keys(doubts), reasons: Object.values(doubts) }),
    }),
  );
  const borrowed = isLater ? [] : reading.borrowed.map((name) => `${name} ${abridge(spelled(first[name]), 60)}`);
  return {
    picks,
    borrowed,
    unused,
    isComplete,
    partial: mayMissMore(reading, message) ? first : undefined,
    objection,
    otherTime,
  };
}

/** Words that may matter, and that nothing took. */
function unusedIn({ about, asides, unplaced, unknown }: Reading, message: Message): string[] {
  const { tokens, times } = message;
  const isLength = ({ start }: Span) => times.some((time) => time.start === start && time.kind === 'length');
  const values = unplaced.filter(
    (each) => covers(about, each.start) && !each.isOrdinary && (each.kind !== 'time' || isLength(each)),
  );
  const words = unknown.filter((at) => tokens[at]?.kind === 'quotation').map((start) => ({ start, end: start + 1 }));
  return withoutOverlaps([...asides.map((clause) => trimmed(message, clause)), ...values, ...words]).map((span) =>
    textOf(message, span),
  );
}

function mayMissMore({ grammar, placed, unknown }: Reading, message: Message): boolean {
  const isUnset = (field: Usage) =>
    ['name', 'text'].includes(field.kind) && !field.isRequired && !placed.some((each) => each.field === field);
  return (
    !grammar.hasEffects &&
    grammar.fields.some(isUnset) &&
    unknown.some((at) => at !== leadOf(message, clauseAt(message, at)))
  );
}
