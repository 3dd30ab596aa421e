import { is } from '../../base/language/lexicon.ts';
import { START, textsFor } from './free-text.ts';
import { filesIn, type Grammar, knows, type Usage } from './grammar.ts';
import { listedWith } from './lists.ts';
import { LOOKS, namesFor, strangersIn } from './names.ts';
import { isNameOf, isRuledOut, type Placed, placerOf } from './placing.ts';
import type { Scene, Sentence } from './sentence.ts';
import { covers, overlaps, type Span } from './span.ts';
import { impliedValue } from './switches.ts';

/** The least score at which a value is taken. */
const ENOUGH = { required: 0.24, optional: 0.45 };
/** What counts, beside the values' scores, when ways of reading a sentence are compared. */
const WORTH = { required: 0.5, sharedWithText: -0.3, unexplainedWord: -0.12, swallowedVerb: -0.24 };

export interface Alignment {
  /** An argument has several where they are listed with "and". */
  placed: Placed[];
  /** Other values for the arguments, which were not taken. */
  passedOver: Placed[];
  /** Values that the sentence rules out, as in "not prod". */
  excluded: Placed[];
  /** Values that stand inside free text which has no quotes or colon. */
  inText: Placed[];
  /** Words that could be names, and were not taken for any. */
  strangers: Span[];
}

const isUnmarked = ({ field, strength }: Placed) => field.kind === 'text' && strength < START.colon;

/** Gives the words of a sentence to a skill's arguments, so that they explain as much of it as they can. */
export function align(grammar: Grammar, scene: Scene): Alignment {
  const { sentence } = scene;
  const place = placerOf(grammar, sentence);
  const typed = grammar.fields.flatMap((field) => field.find(scene).map((value) => place(field, value)));
  const likely = typed.filter(({ strength }) => strength > 0);
  const strangers = strangersIn(grammar, sentence, [...likely, ...sentence.tables]);
  const names = grammar.fields
    .filter(({ kind }) => kind === 'name')
    .flatMap((field) => namesFor(field, grammar, sentence, strangers).map((value) => place(field, value, likely)));
  const found = [...typed, ...names];
  const ruledOut = found.filter((option) =>
    isRuledOut(
      sentence,
      option,
      found.filter(({ field, strength }) => field === option.field && strength >= option.strength),
    ),
  );
  const options = found
    .filter((option) => !ruledOut.includes(option))
    .sort((a, b) => b.score - a.score || a.start - b.start || a.field.order - b.field.order);

  const { placed } = textChoices(grammar, sentence, [
    ...likely,
    ...names.filter(({ strength }) => strength >= LOOKS.markedAlike),
  ])
    .map((texts) => assign(grammar, sentence, options, texts))
    .reduce((best, other) => (other.worth > best.worth ? other : best));
  const isFree = (span: Span) => !placed.some((each) => overlaps(each, span));
  const contests = (taken: Placed) => (other: Placed) =>
    other.field !== taken.field && overlaps(other, taken) && other.score >= taken.score;
  return {
    placed: placed.map((each) => ({ ...each, isContested: options.some(contests(each)) })),
    passedOver: options.filter(isFree),
    excluded: typed.filter((option) => ruledOut.includes(option) && isFree(option)),
    inText: options.filter((option) => placed.some((text) => isUnmarked(text) && overlaps(text, option))),
    strangers: strangers.filter(isFree),
  };
}

/** The ways to give free text to the arguments that take it. One of them is to give none. */
function textChoices(grammar: Grammar, sentence: Sentence, values: Span[]): Placed[][] {
  const { tokens } = sentence;
  const fields = grammar.fields.filter(({ kind }) => kind === 'text');
  const main = fields.findLast(({ isRequired }) => isRequired) ?? fields[0];
  const isMeant = ({ field, start, strength }: Placed) => {
    const before = tokens[start - 1];
    // Any further text has its argument's name in front.
    if (field !== main) return isNameOf(field, before?.key === ':' ? tokens[start - 2] : before);
    return field.isRequired || (strength >= START.introduced && (field.maxWords > 0 || !is(before, 'preposition')));
  };
  const textsOf = (field: Usage) =>
    textsFor(field, grammar, sentence, values)
      .map((value): Placed => ({ ...value, field, score: value.strength }))
      .filter((text) => isMeant(text) && !filesIn(grammar, sentence).some((file) => overlaps(file, text)));
  const further = fields.flatMap((field) =>
    field === main
      ? []
      : textsOf(field)
          .sort((a, b) => a.end - b.end)
          .slice(0, 1),
  );
  const beside = (text: Placed) => [...further.filter((other) => !overlaps(other, text)), text];
  return [further, ...(main ? textsOf(main).map(beside) : [])];
}

/** Gives each argument its best option, beside these texts. */
function assign(grammar: Grammar, sentence: Sentence, options: Placed[], texts: Placed[]) {
  const placed: Placed[] = [];
  const isFree = (span: Span) => !placed.some((each) => overlaps(each, span));
  const isSet = (field: Usage) => placed.some((each) => each.field === field);
  const textAround = (span: Span) => texts.find((text) => overlaps(text, span));
  // "The tap in 305 drips" has its room inside. What was quoted keeps its words.
  const isShared = (option: Placed) => {
    const text = textAround(option);
    const isPlaced = option.field.kind === 'shaped' && option.isLedUpTo;
    return text && option.field.isRequired && (text.strength === START.guessed || (isUnmarked(text) && isPlaced));
  };
  const usable = [...options.filter((option) => !textAround(option)), ...options.filter(isShared)];
  // A count is taken even if it is out of range, since the default must not stand in for it.
  const counts = ({ field, end }: Placed) =>
    field.kind === 'number' && placed.some((each) => each.field.kind === 'listed' && each.start === end);

  for (const isMeant of [isEnough, counts])
    for (const option of usable) if (isMeant(option) && isFree(option) && !isSet(option.field)) placed.push(option);
  for (const first of [...placed]) placed.push(...listedWith(first, usable.filter(isFree), grammar, sentence));
  const switches = grammar.fields.filter(({ kind, isRequired }) => kind === 'switch' && isRequired);
  for (const field of grammar.fields.filter((each) => !isSet(each))) {
    const value = impliedValue(field, sentence, [...placed, ...texts], switches.length === 1);
    if (value) placed.push({ ...value, field, score: value.strength });
  }

  const all = [...placed, ...texts].sort((a, b) => a.start - b.start);
  const worths = [
    ...all.map(({ field, score }) => score + (field.isRequired ? WORTH.required : 0)),
    ...placed.filter(textAround).map(() => WORTH.sharedWithText),
    ...sentence.tokens.map((token, at) => {
      if (!token.isContent) return 0;
      if (!covers(all, at)) return knows(grammar, token) ? 0 : WORTH.unexplainedWord;
      return grammar.verbs.has(token.stem) && textAround({ start: at, end: at + 1 })?.strength === START.guessed
        ? WORTH.swallowedVerb
        : 0;
    }),
  ];
  return { placed: all, worth: worths.reduce((sum, worth) => sum + worth, 0) };
}

function isEnough({ field, score, isLedUpTo, opensClause }: Placed): boolean {
  if (field.isRequired) return score >= ENOUGH.required;
  // A mere word needs more than its looks to fill an argument that could be left out.
  const isMereWord = field.kind === 'name' || (field.kind === 'listed' && field.maxWords === 0 && opensClause);
  return score >= ENOUGH.optional && (Boolean(isLedUpTo) || !isMereWord);
}
