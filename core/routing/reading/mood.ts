import type { Role } from '../../base/language/language.ts';
import { hasEnding, is, type Token, tokensOf } from '../../base/language/lexicon.ts';
import { clauseAt, isJoint, type Sentence, tokensIn } from './sentence.ts';
import type { Span } from './span.ts';

export type Mood = 'request' | 'question' | 'statement';

const isPreamble = (token: Token | undefined) =>
  isJoint(token) || token?.kind === 'mark' || is(token, 'filler', 'polite', 'greeting', 'thanks', 'farewell');

export const isPast = (token: Token) =>
  is(token, 'past') ||
  (/^(?:re|un)..../.test(`${token.key}.`) && is(tokensOf(token.key.slice(2))[0], 'past')) ||
  (token.isContent && !token.isQuoted && hasEnding(token.key, 'past'));

/** The place of the clause's first word that matters. */
export function leadOf({ tokens }: Sentence, { start, end }: Span): number {
  let at = start;
  while (at < end - 1 && isPreamble(tokens[at])) at++;
  return at;
}

/** `verbs` are stems that are known to open a request. */
export function moodOf(sentence: Sentence, clause: Span, verbs: Set<string>): Mood {
  const { tokens } = sentence;
  const start = leadOf(sentence, clause);
  const words = tokens.slice(start, clause.end);
  const [lead, second] = words;
  const has = (...roles: Role[]) => tokensIn(sentence, clause).some((token) => is(token, ...roles));
  const isAsked = tokens[clause.end]?.key === '?';

  // "Can you have…", "have Rosa clean it" and "do a restart" only look like questions.
  if (is(tokens[start - 1], 'polite') && !is(lead, 'interrogative')) return 'request';
  if (is(lead, 'auxiliary') && is(lead, 'order') && !is(second, 'subject') && !isAsked) return 'request';
  if (is(lead, 'interrogative', 'auxiliary') && !is(lead, 'negation', 'subject')) return 'question';
  if (has('polite')) return 'request';
  if (has('questionMark')) return 'question';
  if (has('wish') && !has('report', 'negation', 'prohibition')) return 'request';
  const isImperative =
    lead?.isContent &&
    !isPast(lead) &&
    !hasEnding(lead.key, 'progressive') &&
    (verbs.has(lead.stem) || is(second, 'article', 'reference'));
  if (
    isImperative &&
    !is(second, 'auxiliary') &&
    !(second?.isContent && is(words[2], 'auxiliary') && words[2]?.key !== "'s")
  )
    return 'request';

  const isPredicate = (token: Token, at: number) => {
    if (token.key === "'s") return !words[at - 1]?.isContent;
    if (isPast(token))
      return (at < 4 || verbs.has(token.stem) || is(lead, 'article')) && !is(words[at - 1], 'article', 'preposition');
    return is(token, 'auxiliary', 'report') || (is(token, 'subject') && (at === 0 || !is(token, 'reference')));
  };
  // What has no verb, such as "billing logs", asks for something too.
  return words.some(isPredicate) ? (isAsked ? 'question' : 'statement') : 'request';
}

/** That of the clause which holds this place. */
export const moodAt = (sentence: Sentence, at: number, verbs: Set<string>) =>
  moodOf(sentence, clauseAt(sentence, at), verbs);
