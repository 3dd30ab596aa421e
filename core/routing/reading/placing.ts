import { is, type Token } from '../../base/language/lexicon.ts';
import type { Grammar, Usage } from './grammar.ts';
import { leadOf, moodOf } from './mood.ts';
import { placeAfter, placeBefore, type Sentence, tokensIn } from './sentence.ts';
import { covers, type Span, type Value } from './span.ts';

/** What the words around a value add to its strength. */
const CONTEXT = {
  /** "Replicas 4", "4 replicas" */
  named: 0.7,
  before: 0.4,
  after: 0.25,
  /** It stands in the request, and not in a reason. */
  asked: 0.2,
  /** Its neighbour goes with another argument of its kind. */
  anothers: -0.3,
  /** The 6 of "from 6 to 2". */
  former: -0.5,
  /** "Search the logs" */
  verb: -0.6,
};

/** A value with an argument that it could be for. */
export interface Placed extends Value {
  field: Usage;
  score: number;
  /** The word in front of it goes with this argument, or it is the owner of something. */
  isLedUpTo?: boolean;
  /** It is the first word of a clause that goes on, where a verb would be. */
  opensClause?: boolean;
  /** Another argument had as good a claim to it. */
  isContested?: boolean;
}

/** Gives a function that scores a value for an argument, by its words and the values `beside` it. */
export function placerOf({ fields, verbs, hasEffects }: Grammar, sentence: Sentence) {
  const { tokens, clauses } = sentence;
  const leads = clauses.map((clause) => leadOf(sentence, clause));
  const requests = clauses.filter((clause) => moodOf(sentence, clause, verbs) !== 'statement');
  // In "Ana is locked out, unlock her" the subject of the reason is what is asked about.
  const refersToSubject = requests.some((clause) => tokensIn(sentence, clause).some((token) => is(token, 'reference')));

  return (field: Usage, value: Value, beside: Placed[] = []): Placed => {
    const place = placeBefore(sentence, value);
    const [before, after] = [tokens[place], tokens[placeAfter(sentence, value)]];
    const label = /^[=:]$/.test(before?.key ?? '') ? tokens[place - 1] : before;
    const isNamedAs = (each: Usage) => isNameOf(each, label) || isNameOf(each, after, true);
    const isShownFor = (each: Usage) =>
      leadInsOf(before).some((stem) => each.before.has(stem)) ||
      beside.some((other) => other.end === place + 1 && each.before.has(`<${other.field.name}>`));
    const [named, shown] = [isNamedAs(field), isShownFor(field)];
    const opensClause = leads.includes(value.start) && value.end < tokens.length;
    const rivals = fields.filter((other) => other !== field && other.kind === field.kind);
    const signs: Record<keyof typeof CONTEXT, boolean> = {
      named,
      before: shown,
      after: field.after.has(after?.stem ?? ''),
      asked: covers(requests, value.start) || (refersToSubject && opensClause),
      anothers: !named && rivals.some((other) => isNamedAs(other) || (!shown && isShownFor(other))),
      former:
        hasEffects &&
        is(before, 'from') &&
        !shown &&
        !named &&
        tokens.slice(value.end).some((token) => is(token, 'to')),
      verb:
        field.kind === 'listed' &&
        opensClause &&
        is(tokens[value.end], 'article') &&
        !field.opens &&
        field.maxWords > 0,
    };
    const score = Object.entries(CONTEXT).reduce(
      (sum, [sign, worth]) => sum + (Reflect.get(signs, sign) ? worth : 0),
      value.strength,
    );
    return {
      ...value,
      field,
      score,
      opensClause,
      isLedUpTo: named || shown || (after?.key === "'s" && field.maxWords > 0),
    };
  };
}

/** What a word in front of a value counts as. "From" and "to" are the same in every language. */
export const leadInsOf = (token: Token | undefined) =>
  token ? [token.stem, ...token.roles.filter((role) => role === 'from' || role === 'to')] : [];

/** "Env" and "environment" both name `env`. A preposition names an argument only from the front. */
export function isNameOf({ words, label }: Usage, token: Token | undefined, fromBehind = false): boolean {
  if (!token || (fromBehind && !token.isContent)) return false;
  return (
    token.key === label ||
    words.some(
      ({ key, stem }) =>
        token.stem === stem || (key.length > 2 && token.key.length > key.length + 3 && token.key.startsWith(key)),
    )
  );
}

/** "Not prod", "except in staging", and the first of "301, sorry, 302". `others` are the values of its argument. */
export function isRuledOut(sentence: Sentence, span: Span, others: Span[]): boolean {
  const at = placeBefore(sentence, span);
  const isExcept = (place: number) => is(sentence.tokens[place], 'except');
  const corrects = ({ start }: Span) => {
    const gap = tokensIn(sentence, { start: span.end, end: start });
    return gap.some((token) => is(token, 'correction')) && !gap.some(({ isContent }) => isContent);
  };
  return isExcept(at) || (is(sentence.tokens[at], 'preposition') && isExcept(at - 1)) || others.some(corrects);
}
