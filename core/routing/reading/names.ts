import { is, type Token } from '../../base/language/lexicon.ts';
import { type Grammar, knows, type Usage } from './grammar.ts';
import { isPast, leadOf, moodOf } from './mood.ts';
import { isPause, type Sentence, textOf } from './sentence.ts';
import { shapeOf, styleOf } from './shapes.ts';
import { covers, type Span, type Value } from './span.ts';

/** By whether the words stand out from the sentence, and whether they are written as the examples' values are. */
export const LOOKS = { markedAlike: 0.7, marked: 0.3, alike: 0.1, plain: 0.05 };
const PENALTY = { tooLong: 0.6, part: 0.15, verb: 0.3 };

/** Whether the word is written as a name is. A capital says nothing at the start of a sentence, or in a shout. */
export function standsOut({ tokens }: Sentence, at: number): boolean {
  const token = tokens[at];
  if (!token || token.kind === 'mark') return false;
  const style = styleOf(token);
  if (style !== 'capitalised') return style !== 'plain' || token.isQuoted;
  const opensSentence = at === 0 || /^[.!?\n]$/.test(tokens[at - 1]?.key ?? '');
  return !opensSentence && token.text !== token.text.toUpperCase() && !is(token, 'speaker');
}

/** Runs of words that the skill does not know and that no other argument takes. Any of them could be a name. */
export function strangersIn(grammar: Grammar, sentence: Sentence, taken: Span[]): Span[] {
  const { tokens } = sentence;
  // Jan and April are people too, though not in "in April".
  const times = sentence.times.filter(
    ({ start, end, slots }) =>
      end - start > 1 || Object.keys(slots).join() !== 'month' || is(tokens[start - 1], 'place', 'from', 'bound'),
  );
  const isStrange = (token: Token, at: number) => {
    if (covers(taken, at) || covers(times, at)) return false;
    if (standsOut(sentence, at)) return !knows(grammar, token) || styleOf(token) !== 'capitalised';
    return token.isContent && !knows(grammar, token) && !is(token, 'on', 'off') && !isPast(token);
  };
  const runs: Span[] = [];
  for (const [at, token] of tokens.entries()) {
    if (!isStrange(token, at)) continue;
    const [run, pair] = [runs.at(-1), tokens.slice(at - 1, at + 1)];
    const words = pair.filter((each) => !is(each, 'particle'));
    const goesOn = ['plain', 'capitalised'].some((style) =>
      words.every((each) => styleOf(each) === style && !each.isQuoted),
    );
    if (run?.end === at && goesOn) run.end++;
    else runs.push({ start: at, end: at + 1 });
  }
  return runs;
}

/** The strangers as values of one argument, by how much they look like its examples. */
export function namesFor(field: Usage, { verbs }: Grammar, sentence: Sentence, strangers: Span[]): Value[] {
  const { tokens, clauses } = sentence;
  const leads = clauses
    .filter((clause) => moodOf(sentence, clause, verbs) === 'request')
    .map((clause) => leadOf(sentence, clause));
  // A name may be either end of a longer run, as in "kick mailer".
  const partsOf = ({ start, end }: Span) =>
    end - start > Math.max(field.maxWords, 1)
      ? [
          { start, end: start + 1 },
          { start: end - 1, end },
        ]
      : [];

  return [...strangers, ...strangers.flatMap(partsOf)].flatMap((span): Value | [] => {
    const [first, length] = [tokens[span.start], span.end - span.start];
    const value = first && (first.isQuoted || !field.openings) ? asValue(field, textOf(sentence, span)) : undefined;
    const isVerb =
      leads.includes(span.start) && is(tokens[span.start + 1], 'article') && !standsOut(sentence, span.start);
    if (!first || value === undefined || isVerb) return [];
    const style = styleOf(first);
    const isAlike = field.styles.size === 0 || field.styles.has(style) || style === 'mention' || first.isQuoted;
    const opensAsName =
      style === 'capitalised' &&
      field.styles.has(style) &&
      (length > 1 || !(isPause(tokens[span.end]) || is(tokens[span.end], 'article', 'speaker')));
    const isMarked = standsOut(sentence, span.start) || opensAsName;
    const looks =
      isMarked || tokens[span.end]?.key === "'s"
        ? LOOKS[isAlike ? 'markedAlike' : 'marked']
        : LOOKS[isAlike ? 'alike' : 'plain'];
    const penalties = [
      field.maxWords > 0 && length > field.maxWords + Number(isMarked || field.maxWords > 1) && PENALTY.tooLong,
      !strangers.includes(span) && !leads.includes(span.start - 1) && PENALTY.part,
      !isMarked &&
        leads.includes(span.start) &&
        tokens.length > length &&
        !is(tokens[span.end], 'wish') &&
        !(field.opens && span.start === 0) &&
        PENALTY.verb,
    ];
    return { ...span, value, strength: penalties.reduce((rest: number, penalty) => rest - Number(penalty), looks) };
  });
}

/** Undefined if the words cannot be this argument's. */
function asValue({ styles, pattern }: Usage, written: string): string | undefined {
  if (/^[\d.,]+$/.test(written) || shapeOf(written) === 'uri') return undefined;
  // A platform's id of a person keeps its sign.
  const keepsSign = styles.has('mention') || styles.size === 0 || /^@[A-Z\d]{8,}$/.test(written);
  const bare = keepsSign ? written : written.replace(/^[@#]/, '');
  return pattern ? pattern.firstOf(bare, bare.toLowerCase()) : bare;
}
