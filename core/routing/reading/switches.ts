import { is } from '../../base/language/lexicon.ts';
import type { Usage } from './grammar.ts';
import { placeAfter, placeBefore, type Sentence } from './sentence.ts';
import { covers, type Span, type Value } from './span.ts';

/** Whether the words outside `taken` say on or off. Undefined if they say neither, or both. */
export function polarityOf(sentence: Sentence, taken: Span[]): Value | undefined {
  const { tokens } = sentence;
  const said = tokens.flatMap((token, start): Value | [] => {
    if (covers(taken, start) || !is(token, 'on', 'off')) return [];
    const span = { start, end: start + 1 };
    // "On" is a preposition in "on staging", but not in "turn on x", "x on in staging" or "x on".
    const leadsIn = is(token, 'preposition') && tokens[placeAfter(sentence, span)]?.isContent;
    if (leadsIn && !is(tokens[start - 1], 'toggle')) return [];
    const isNegated = is(tokens[placeBefore(sentence, span)], 'negation');
    return { ...span, value: is(token, 'on') !== isNegated, strength: 0.5 };
  });
  return new Set(said.map(({ value }) => value)).size === 1 ? said[0] : undefined;
}

/** A value that the words imply: by a word for on or off, by the switch's own name, or as an example implied it. */
export function impliedValue(
  field: Usage,
  sentence: Sentence,
  taken: Span[],
  isOnlySwitch: boolean,
): Value | undefined {
  const { tokens } = sentence;
  const placeOf = (stem: string) => tokens.findIndex((token, at) => token.stem === stem && !covers(taken, at));
  const wordsFor = (stems: string[]) => {
    const places = stems.map(placeOf);
    return places.includes(-1) || places.length === 0
      ? undefined
      : { start: Math.min(...places), end: Math.min(...places) + 1 };
  };
  const isNegated = (span: Span) => is(tokens[placeBefore(sentence, span)], 'negation');

  if (field.kind === 'switch' && field.isRequired && isOnlySwitch) {
    const said = polarityOf(sentence, taken);
    if (said) return { ...said, value: said.value !== field.isInverted };
    if (tokens.some((token, at) => token.isContent && is(token, 'on', 'off') && !covers(taken, at))) return undefined;
  }
  const named =
    field.kind === 'switch' && wordsFor(field.words.filter((word) => word.isContent).map(({ stem }) => stem));
  if (named) {
    const said = polarityOf({ ...sentence, tokens: tokens.slice(named.end, named.end + field.words.length + 1) }, []);
    return { ...named, value: said ? said.value : !isNegated(named), strength: 0.5 };
  }
  const cued = field.cues.flatMap(({ stems, value }) => {
    const span = wordsFor(stems);
    return span && !isNegated(span) ? { ...span, value, strength: 0.3 } : [];
  });
  return new Set(cued.map(({ value }) => value)).size === 1 ? cued[0] : undefined;
}
