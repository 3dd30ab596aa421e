import type { Role } from '../../base/language/language.ts';
import { hasEnding, is, type Token } from '../../base/language/lexicon.ts';
import { type Grammar, knows } from './grammar.ts';
import { isPast, leadOf, type Mood, moodOf } from './mood.ts';
import { type Sentence, textOf, trimmed } from './sentence.ts';
import { covers, placesIn, type Span } from './span.ts';

/** Why words that are about a skill do not simply ask for it now. */
export interface Objection {
  kind: 'negation' | 'condition' | 'tentative' | 'question' | 'report' | 'destination' | 'dependent';
  /** The clause that shows it. */
  words: string;
}

interface Word extends Token {
  opensClause: boolean;
  previous: Token | undefined;
  next: Token | undefined;
}

interface Clause extends Span {
  mood: Mood;
  /** Those that are no value, and that the skill's own examples do not use in this way. */
  words: Word[];
  /** Those that are no value. */
  open: Word[];
  /** It has one of the skill's verbs, as a verb. */
  namesAction: boolean;
  /** It has only small words, as "not now though" has, and so qualifies the rest. */
  isBare: boolean;
}

const has = ({ words }: Clause, ...roles: Role[]) => words.some((word) => is(word, ...roles));
/** "Put a hold on it" forbids nothing. */
const forbids = ({ words }: Clause) => {
  const first = words.find((word) => is(word, 'prohibition'));
  return first !== undefined && !(is(first.previous, 'article') && !is(first.previous, 'reference'));
};
const isOfSpeaker = ({ words }: Clause) => words.some((word) => is(word, 'speaker') && is(word, 'subject'));

/** The clauses that are about the skill. The others give reasons, or ask for something else. */
export function clausesAbout(grammar: Grammar, sentence: Sentence, values: Span[]): Span[] {
  const { tokens, clauses } = sentence;
  const isAbout = (at: number) =>
    covers(values, at) || (tokens[at]?.isContent && grammar.vocabulary.has(tokens[at].stem));
  const refers = (clause: Span) =>
    moodOf(sentence, clause, grammar.verbs) === 'request' && placesIn(clause).some((at) => is(tokens[at], 'reference'));
  const about = clauses.filter((clause) => placesIn(clause).some(isAbout) || refers(clause));
  return about.length > 0 ? about : clauses;
}

/** The weightiest first. `hidden` are the words that say nothing about what is wanted: values, free text and times. */
export function objectionsTo(grammar: Grammar, sentence: Sentence, about: Span[], hidden: Span[]): Objection[] {
  const all = sentence.clauses.map((span) => clauseOf(grammar, sentence, span, hidden));
  const own = all.filter(({ start }) => covers(about, start));
  const requests = own.filter(({ mood }) => mood === 'request');
  // In "it didn't start, so restart it" the first clause is only a reason.
  const [deciding = own] = [
    requests.filter((clause) => clause.namesAction || has(clause, 'polite')),
    requests.filter((clause) => has(clause, 'wish')),
    own.filter(({ namesAction }) => namesAction),
    requests,
  ].filter((some) => some.length > 0);
  const qualifying = [...deciding, ...all.filter(({ isBare }) => isBare)];
  const isRequested = deciding.some(({ mood }) => mood === 'request');

  const mayBeAsked = grammar.hasEffects && !isRequested && !grammar.moods.has('question');
  const tests: [Objection['kind'], among: Clause[], test: (clause: Clause) => boolean][] = [
    ['negation', qualifying, forbids],
    ['question', mayBeAsked ? deciding : [], ({ mood }) => mood === 'question'],
    ['condition', all, (clause) => isCondition(clause, grammar, deciding.includes(clause))],
    ['destination', all, (clause) => has(clause, 'destination') && !isUsual(clause, grammar)],
  ];
  if (grammar.hasEffects) {
    tests.push(
      ['negation', deciding, (clause) => isPrevented(clause, grammar)],
      ['dependent', deciding, (clause) => has(clause, 'lookup')],
      ['negation', all, (clause) => clause.words.some((word) => is(word, 'prohibition') && word.opensClause)],
      [
        'tentative',
        qualifying,
        (clause) => has(clause, 'hedge') || (clause.mood === 'statement' && has(clause, 'unreal')),
      ],
      ['negation', qualifying, (clause) => clause.words.some((word) => isNegation(word, grammar))],
      ['report', isRequested ? [] : qualifying, (clause) => isReport(clause, grammar)],
    );
  }
  return tests.flatMap(([kind, among, test]) => {
    const clause = among.find(test);
    if (!clause) return [];
    const opening = placesIn(clause).find((at) => kind === 'condition' && is(sentence.tokens[at], 'condition'));
    return {
      kind,
      words: textOf(
        sentence,
        opening === undefined ? trimmed(sentence, clause) : { ...trimmed(sentence, clause), start: opening },
      ),
    };
  });
}

function clauseOf(grammar: Grammar, sentence: Sentence, span: Span, hidden: Span[]): Clause {
  const { tokens } = sentence;
  const lead = leadOf(sentence, span);
  const open = placesIn(span).flatMap((at): Word | [] => {
    const token = tokens[at];
    return token && !covers(hidden, at)
      ? { ...token, opensClause: at === lead, previous: tokens[at - 1], next: tokens[at + 1] }
      : [];
  });
  // "Don't run it this Friday" is how one asks for some skills.
  const isAsInExamples = (word: Word) =>
    !is(word, 'polite', 'wish') && grammar.wording.has(`${word.key} ${word.next?.stem ?? ''}`);
  return {
    ...span,
    mood: moodOf(sentence, span, grammar.verbs),
    open,
    words: open.filter((word) => !isAsInExamples(word)),
    namesAction: open.some((word) => isVerb(word, grammar) && !is(word.previous, 'article')),
    isBare: placesIn(span).every((at) => !tokens[at]?.isContent),
  };
}

const isVerb = ({ isContent, stem }: Token, { verbs }: Grammar) => isContent && verbs.has(stem);

/** "Mail me the report" names no other destination if the skill itself is about mail. */
const isUsual = ({ words }: Clause, { vocabulary }: Grammar) =>
  words.some((word) => is(word, 'destination') && word.key.length > 3 && vocabulary.has(word.stem));

/** "Stop restarting it", "cancel the restart" */
function isPrevented({ open: words }: Clause, grammar: Grammar): boolean {
  const at = words.findIndex((word) => is(word, 'prevent') && !knows(grammar, word));
  return (
    at >= 0 &&
    words
      .slice(at + 1, at + 5)
      .some((word) => isVerb(word, grammar) || grammar.skill.name.split('_').at(-1) === word.key)
  );
}

function isCondition(clause: Clause, { hasEffects }: Grammar, isDeciding: boolean): boolean {
  return clause.words.some((word) => {
    if (
      !is(word, 'condition') ||
      (is(word, 'interrogative') && clause.mood === 'question' && is(word.next, 'auxiliary'))
    )
      return false;
    // To a read, "when" and "after" are more often part of what is asked.
    if (!hasEffects && is(word, 'preposition', 'interrogative')) return false;
    return word.opensClause || (isDeciding && (hasEffects || clause.mood === 'request'));
  });
}

/** "With no fee" and an opening "no," deny nothing that is asked for. "No restart" does. */
function isNegation(word: Word, grammar: Grammar): boolean {
  if (!is(word, 'negation')) return false;
  if (!is(word, 'lack')) return true;
  if (is(word.next, 'article') && !is(word.next, 'reference')) return false;
  return word.next?.isContent ? isVerb(word.next, grammar) : word.previous !== undefined;
}

function isReport(clause: Clause, grammar: Grammar): boolean {
  return clause.words.some((word) => {
    if (is(word, 'report')) return true;
    if (grammar.wording.has(word.key) || is(word.previous, 'article')) return false;
    const isOwnAct = isVerb(word, grammar) || isOfSpeaker(clause);
    // Some skills are asked for by saying how things are: "Tom called in sick".
    return isPast(word) ? isOwnAct || !grammar.moods.has('statement') : hasEnding(word.key, 'progressive') && isOwnAct;
  });
}
