import { digest, type Json } from '../../base/json.ts';
import { is, tokensOf } from '../../base/language/lexicon.ts';
import type { Alignment } from './align.ts';
import { type Grammar, knows, type Usage } from './grammar.ts';
import { moodAt } from './mood.ts';
import { isNameOf, type Placed } from './placing.ts';
import { clauseAt, placeAfter, placeBefore, type Sentence, textOf, tokensIn } from './sentence.ts';
import { shapeOf, styleOf } from './shapes.ts';
import { placesIn, type Span } from './span.ts';

/** Two values for one argument whose scores are this close could each be meant. */
const TIE = { name: 0.1, other: 0.35 };

/** Words that leave an argument open, so that the person must be asked. */
export interface Doubt extends Span {
  field: Usage;
  reason: string;
}

/** The 6 of "from 6 to 2". */
export function formerValues(grammar: Grammar, sentence: Sentence, { placed, passedOver }: Alignment): Span[] {
  // To a read, the two are a range.
  if (!grammar.hasEffects) return [];
  const follows = (span: Span, role: 'from' | 'to') => is(sentence.tokens[placeBefore(sentence, span)], role);
  return passedOver.filter(
    (old) => follows(old, 'from') && placed.some((each) => each.field === old.field && follows(each, 'to')),
  );
}

export function doubtsOf(grammar: Grammar, sentence: Sentence, alignment: Alignment): Doubt[] {
  const quoted = (span: Span) => `“${textOf(sentence, span)}”`;
  const former = formerValues(grammar, sentence, alignment);
  return grammar.fields.flatMap((field): Doubt | [] => {
    const isOwn = (each: Placed) => each.field === field;
    const own = alignment.placed.filter(isOwn);
    const faultOf = (value: Placed) => value.fault ?? numberFaultOf(value, grammar, sentence);
    const faulty = own.find(faultOf);
    if (faulty) return { ...faulty, reason: `${quoted(faulty)} will not do: ${faultOf(faulty)}` };
    if (own[0]) {
      const others = alignment.passedOver.filter((other) => isOwn(other) && !former.includes(other));
      const rival = others.find((other) => isRival(other, own, grammar, sentence));
      return rival ? { ...rival, reason: `It could be ${quoted(own[0])} or ${quoted(rival)}` } : [];
    }
    const ruledOut = alignment.excluded.find(isOwn);
    if (ruledOut) return { ...ruledOut, reason: `You said only which ${field.label} it is not` };
    const stranger =
      field.kind === 'listed' && alignment.strangers.find((span) => standsFor(field, span, grammar, sentence));
    if (!stranger) return [];
    const end =
      stranger.end - Number(stranger.end - stranger.start > 1 && isNameOf(field, sentence.tokens[stranger.end - 1]));
    return { ...stranger, field, reason: `I know no ${field.label} ${quoted({ ...stranger, end })}` };
  });
}

/** "10%" and "by 2" are no number that an argument can be set to, unless its examples have it so. */
function numberFaultOf(value: Placed, { wording }: Grammar, sentence: Sentence): string | undefined {
  const { field, unit, start } = value;
  if (field.kind !== 'number') return undefined;
  if (!field.units.has(unit)) return `I cannot work out ${unit} for ${field.label}`;
  const isTarget = field.before.has('to') && !is(sentence.tokens[placeBefore(sentence, value)], 'to');
  const isChange = tokensIn(sentence, clauseAt(sentence, start)).some(
    (token) => is(token, 'relative') && !wording.has(token.key),
  );
  return isTarget && isChange ? 'I need the new number, and not the change' : undefined;
}

function isRival(other: Placed, [taken, ...more]: Placed[], grammar: Grammar, sentence: Sentence): boolean {
  if (!taken || [taken, ...more].some(({ value }) => digest(value) === digest(other.value))) return false;
  if (is(sentence.tokens[placeBefore(sentence, other)], 'or') || is(sentence.tokens[other.end], 'or')) return true;
  // "401 to 404" is a range.
  if (other.start === taken.end + 1 && is(sentence.tokens[taken.end], 'to') && other.strength >= taken.strength)
    return true;
  const [mood, othersMood] = [taken, other].map(({ start }) => moodAt(sentence, start, grammar.verbs));
  const isReason = othersMood === 'statement' && mood !== 'statement';
  const isOrdinary = placesIn(other).every((at) => knows(grammar, sentence.tokens[at]));
  const isClose = taken.score - other.score < TIE[other.field.kind === 'name' ? 'name' : 'other'];
  return isClose && other.strength >= Math.min(taken.strength, 0.7) && !isReason && !isOrdinary;
}

/** Whether unknown words stand where a listed value would. */
function standsFor(field: Usage, span: Span, grammar: Grammar, sentence: Sentence): boolean {
  const { tokens } = sentence;
  const [first, last, previous] = [tokens[span.start], tokens[span.end - 1], tokens[span.start - 1]];
  const before = tokens[placeBefore(sentence, span)];
  const isOneWord = span.end - span.start === 1;

  if (shapeOf(first?.text ?? '') === 'channel' || shapeOf(first?.text ?? '') === 'email') return false;
  // "sev4"
  const formOf = (value: Json | undefined) => `${value}`.toLowerCase().replace(/\d+/g, '0');
  if (
    first &&
    styleOf(first) === 'identifier' &&
    [field.schema.enum].flat().some((value) => formOf(value) === formOf(first.key))
  )
    return true;
  // "the qa environment", "env qa"
  if (isNameOf(field, tokens[span.end], true) && is(previous, 'article', 'preposition') && !is(first, 'vague'))
    return true;
  if (isOneWord ? isNameOf(field, before) && !grammar.verbs.has(before?.stem ?? '') : isNameOf(field, last, true))
    return true;
  // "in qa"
  const isUsual = [...field.before].some(
    (stem) => stem === before?.stem || (is(before, 'place') && is(tokensOf(stem)[0], 'place')),
  );
  return (
    isOneWord &&
    is(previous, 'preposition') &&
    isUsual &&
    !tokens[placeAfter(sentence, span)]?.isContent &&
    moodAt(sentence, span.start, grammar.verbs) !== 'statement'
  );
}
