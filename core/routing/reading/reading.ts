import type { JsonObject } from '../../base/json.ts';
import { is, type Token } from '../../base/language/lexicon.ts';
import { type Alignment, align } from './align.ts';
import { borrow, type Source } from './borrow.ts';
import { callsOf } from './calls.ts';
import { type Doubt, doubtsOf, formerValues } from './doubts.ts';
import { START } from './free-text.ts';
import { filesIn, type Grammar, knows, sceneOf, skeletonOf, type Usage } from './grammar.ts';
import type { Mention } from './mentions.ts';
import { leadOf, moodOf } from './mood.ts';
import { clausesAbout, type Objection, objectionsTo } from './objection.ts';
import { isNameOf, type Placed } from './placing.ts';
import { clauseAt, type Sentence, textOf, tokensIn, trimmed, verbatimOf } from './sentence.ts';
import { covers, overlaps, placesIn, type Span } from './span.ts';
import type { Moment } from './times.ts';
import { endOfOpeningTime, isAboutWhen, type When, whenOf, withLeadIn } from './when.ts';

const NOTHING: Alignment = { placed: [], passedOver: [], excluded: [], inText: [], strangers: [] };

/** A message, with all that is known of it before a skill is chosen. */
export interface Message extends Sentence {
  mentions: Mention[];
  /** The places of the words that are part of some skill's name. */
  topics: number[];
  /** The places of words that are verbs of skills with effects. */
  actions: number[];
  moment: Moment;
}

/** What a message says, if it is meant for one skill. */
export interface Reading {
  grammar: Grammar;
  /** More than one if it lists several values for an argument that takes one. */
  calls: JsonObject[];
  placed: Placed[];
  /** The clauses that are about the skill. */
  about: Span[];
  /** Required arguments without a value. */
  missing: Usage[];
  /** By argument, why the person must be asked about it. */
  doubts: Record<string, string>;
  /** The arguments whose values come from what was said before. */
  borrowed: string[];
  /** Values that the skill has no place for. */
  unplaced: Mention[];
  /** The places of the words that neither the skill nor a value explains, in the clauses that are about it. */
  unknown: number[];
  /** Clauses that ask for something else. */
  asides: Span[];
  time: When | undefined;
  objection: Objection | undefined;
  /** The words of a condition, even if another objection comes first. */
  condition: string | undefined;
  /** It has one of the verbs that the skill's examples ask with. */
  hasVerb: boolean;
  /** It is one of the skill's examples, with other values. */
  isLikeExample: boolean;
}

/** `lends` tells which arguments may take a value from the sources. */
export function read(grammar: Grammar, message: Message, sources: Source[], lends: (field: Usage) => boolean): Reading {
  const { tokens, moment } = message;
  const takesAll = grammar.fields.find(({ kind }) => kind === 'request');
  const rest = { start: takesAll ? endOfOpeningTime(grammar, message, moment) : 0, end: tokens.length };
  const alignment = takesAll ? NOTHING : align(grammar, sceneOf(grammar, message, moment));
  const { placed, excluded } = alignment;
  const about = clausesAbout(grammar, message, placed);
  const doubts = doubtsOf(grammar, message, alignment);

  const explained = takesAll
    ? [rest]
    : [...placed, ...excluded, ...doubts, ...formerValues(grammar, message, alignment), ...filesIn(grammar, message)];
  const isFree = (span: Span) => !explained.some((each) => overlaps(each, span));
  // A word that went with a value in some example is not explained while that argument has none.
  const hints = grammar.fields.flatMap((field) =>
    field.isRequired || placed.some((each) => each.field === field) ? [] : field.hints,
  );
  const isKnown = (token: Token) => knows(grammar, token) && !hints.includes(token.stem);
  const isUnknown = (at: number) =>
    tokens[at]?.isContent === true && !isKnown(tokens[at]) && !covers([...explained, ...message.times], at);
  const unknown = about.flatMap(placesIn).filter(isUnknown);
  const times = message.times.filter((time) => isFree(time) && isAboutWhen(grammar, message, time, about));
  const isUnplaced = (mention: Mention) =>
    isFree(mention) && (mention.kind === 'time' ? covers(times, mention.start) : placesIn(mention).some(isUnknown));
  doubts.push(...switchesInDoubt(grammar, message, placed, unknown));

  const isGiven = (field: Usage) => [...placed, ...doubts].some((each) => each.field === field);
  const wanted = grammar.fields.filter(
    (field) => !isGiven(field) && mayBorrow(field, lends, { grammar, about, placed, unknown }, message, alignment),
  );
  const borrowed = borrow(grammar, wanted, sources, moment, placed);
  const values = placed.filter(({ field }) => field.kind !== 'switch');
  const hidden = takesAll
    ? [{ start: leadOf(message, rest) + 1, end: tokens.length }]
    : [
        ...values.flatMap((value) => unobjectionable(value, message)),
        ...message.times,
        ...times.map((time) => withLeadIn(message, time)),
        ...excluded.map((value) => withExcept(value, message)),
        ...message.clauses.filter((clause) => setsSwitch(grammar, message, clause, placed)),
      ];
  const objections = objectionsTo(grammar, message, about, hidden);
  return {
    grammar,
    placed,
    about,
    unknown,
    calls: callsOf(
      placed.filter((each) => !doubts.some(({ field }) => field === each.field)),
      takesAll && rest.start > 0 ? { [takesAll.name]: verbatimOf(message, trimmed(message, rest)) } : borrowed,
      message,
    ),
    missing: grammar.fields.filter(
      (field) => field.isRequired && field.kind !== 'request' && !isGiven(field) && !(field.name in borrowed),
    ),
    doubts: Object.fromEntries(doubts.map(({ field, reason }) => [field.name, reason])),
    borrowed: Object.keys(borrowed),
    unplaced: message.mentions.filter(isUnplaced),
    asides: message.clauses.filter((clause) => isAside(grammar, message, clause, placed, isUnknown)),
    time: whenOf(grammar, message, times, explained, moment),
    objection: objections[0],
    condition: objections.find(({ kind }) => kind === 'condition')?.words,
    hasVerb: about
      .flatMap(placesIn)
      .some(
        (at) =>
          tokens[at]?.isContent &&
          grammar.verbs.has(tokens[at].stem) &&
          !covers(values, at) &&
          !is(tokens[at - 1], 'article') &&
          (grammar.hasEffects || at === leadOf(message, clauseAt(message, at))),
      ),
    isLikeExample: grammar.skeletons.has(skeletonOf(message, values)),
  };
}

/** As "but don't waive the fee" does. Its negation is the switch's value, and no objection. */
function setsSwitch({ verbs }: Grammar, message: Message, clause: Span, placed: Placed[]): boolean {
  const [only, another] = placed.filter((each) => overlaps(each, clause));
  const hasVerb = tokensIn(message, clause).some(({ stem }) => verbs.has(stem));
  return clause.start > 0 && !hasVerb && !another && only?.field.isRequired === false && only.value === false;
}

/** In "cancel it free of charge", the unknown words may be meant to set a switch that would otherwise keep its default. */
function switchesInDoubt(grammar: Grammar, message: Message, placed: Placed[], unknown: number[]): Doubt[] {
  const last = placed.findLast(({ field }) => field.kind !== 'switch');
  const after = last && grammar.hasEffects ? placesIn({ start: last.end, end: clauseAt(message, last.start).end }) : [];
  const unset = grammar.fields.filter(
    (field) => field.kind === 'switch' && !field.isRequired && !placed.some((each) => each.field === field),
  );
  return unset.flatMap((field) => {
    const isHalfNamed = (at: number) => isNameOf(field, message.tokens[at], true) && !covers(placed, at);
    const words = after.filter((at) => unknown.includes(at) || isHalfNamed(at));
    const span = { start: words[0] ?? 0, end: (words.at(-1) ?? 0) + 1 };
    return words.length > 0
      ? { ...span, field, reason: `I am not sure what “${textOf(message, span)}” means here` }
      : [];
  });
}

function mayBorrow(
  field: Usage,
  lends: (field: Usage) => boolean,
  { grammar, about, placed, unknown }: Pick<Reading, 'grammar' | 'about' | 'placed' | 'unknown'>,
  message: Message,
  { inText }: Alignment,
): boolean {
  const { tokens } = message;
  // "That release" refers to nothing that an argument could take.
  const isReference = (at: number) =>
    is(tokens[at], 'reference') && !covers(placed, at) && !(is(tokens[at], 'article') && unknown.includes(at + 1));
  const refers = about.flatMap(placesIn).some(isReference);
  if (field.kind === 'text') return refers && !field.words.some((word) => is(word, 'code'));
  // "Restart the mailer" names its target, although it is none that the skill knows.
  const namesOther = (at: number) =>
    grammar.hasEffects ? at !== leadOf(message, clauseAt(message, at)) : is(tokens[at - 1], 'article');
  const hasOwn = inText.some((each) => each.field === field && each.strength > 0.3);
  return lends(field) && (refers || !(hasOwn || unknown.some(namesOther)));
}

/** A value's words object to nothing. But text that nothing marks may have swallowed a "don't" that follows it. */
function unobjectionable(value: Placed, message: Message): Span[] {
  if (value.field.kind !== 'text' || value.strength >= START.colon) return [value];
  const objects = (clause: Span) =>
    clause.start > value.start && is(message.tokens[leadOf(message, clause)], 'prohibition', 'hedge');
  return [{ start: value.start, end: Math.min(value.end, message.clauses.find(objects)?.start ?? value.end) }];
}

function withExcept({ start, end }: Span, { tokens }: Message): Span {
  while (is(tokens[start - 1], 'except', 'preposition', 'article')) start--;
  return { start, end };
}

/** As "and order a pizza" is: joined to the request as its equal, and about something else. */
function isAside(
  grammar: Grammar,
  message: Message,
  clause: Span,
  placed: Placed[],
  isUnknown: (at: number) => boolean,
): boolean {
  const { tokens, topics } = message;
  if (!placesIn(clause).some(isUnknown) || moodOf(message, clause, grammar.verbs) === 'statement') return false;
  const namesOtherSkill = topics.some((at) => covers([clause], at) && isUnknown(at));
  if (is(tokens[clause.start], 'and') && namesOtherSkill) return true;
  if (placed.some((each) => overlaps(each, clause))) return false;

  const lead = leadOf(message, clause);
  const isItsOwn = tokensIn(message, clause).some((token) => token.isContent && knows(grammar, token));
  if (is(tokens[clause.end], 'and', 'sequence') && !isItsOwn) return true;
  const isJoined =
    clause.start > 0 &&
    tokens
      .slice(clause.start, lead)
      .some((token) => is(token, 'and', 'sequence', 'polite') || /^[;?.]$/.test(token.key));
  const isOrder =
    isUnknown(lead) &&
    (is(tokens[lead + 1], 'article', 'reference', 'speaker') || tokens[clause.start]?.kind === 'word');
  return isJoined && (isOrder || is(tokens[lead], 'interrogative', 'auxiliary'));
}
