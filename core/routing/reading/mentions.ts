import { is, type Token } from '../../base/language/lexicon.ts';
import { entriesOf, type Field } from './fields.ts';
import type { Grammar } from './grammar.ts';
import { Listed } from './listed.ts';
import { standsOut } from './names.ts';
import type { Sentence } from './sentence.ts';
import { isShape, SHAPES, styleOf } from './shapes.ts';
import { type Span, withoutOverlaps } from './span.ts';
import { ANY_MOMENT, type Time } from './times.ts';

/** A value that is weaker than this is more often an ordinary word. */
const MIN_STRENGTH = 0.35;
const SHAPE_LABELS = {
  email: 'email',
  uri: 'url',
  file: 'file',
  hostname: 'host',
  ipv4: 'host',
  uuid: 'id',
  channel: 'channel',
};

/** Words that may be a value of some skill's argument. */
export interface Mention extends Span {
  kind: 'shaped' | 'listed' | 'address' | 'time' | 'number' | 'name';
  /** What stands for it when sentences are compared. Undefined if no skill takes its kind. */
  label: string | undefined;
  /** Some skill uses the word in another sense. */
  isOrdinary?: boolean;
}

/** Finds the values of all skills at once. */
export class Mentions {
  readonly #listed: Listed;
  readonly #shaped: Field[];
  readonly #vocabulary: Set<string>;
  readonly #kinds: Set<Field['kind']>;

  constructor(grammars: Grammar[]) {
    const fields = grammars.flatMap((grammar) => grammar.fields);
    const listed = fields.filter(({ kind }) => kind === 'listed');
    this.#listed = new Listed(
      listed.flatMap(({ schema, label }) => entriesOf(schema).map(([words]): [string, string] => [words, label])),
    );
    // An author's pattern says more than a general shape does.
    const shaped = fields
      .filter(({ kind }) => kind === 'shaped')
      .sort((a, b) => Number(isShape(a.signature)) - Number(isShape(b.signature)));
    this.#shaped = [...new Map(shaped.toReversed().map((field) => [field.signature, field])).values()].reverse();
    this.#vocabulary = new Set(grammars.flatMap(({ vocabulary }) => [...vocabulary]));
    this.#kinds = new Set(fields.map(({ kind }) => kind));
  }

  /** In order. Where two overlap, the kind that is more certain wins. */
  in(sentence: Sentence): Mention[] {
    const { tokens, times, numerals } = sentence;
    const isKnown = ({ stem }: Token) => this.#vocabulary.has(stem);
    const shaped = this.#shaped.flatMap(({ find, signature, label }) =>
      find({ sentence, moment: ANY_MOMENT, isKnown })
        .filter(({ strength }) => strength > MIN_STRENGTH)
        .map(
          ({ start, end }): Mention => ({
            start,
            end,
            kind: 'shaped',
            label: isShape(signature) ? SHAPE_LABELS[signature] : label,
          }),
        ),
    );
    const listed = this.#listed.find(tokens, isKnown).flatMap(({ start, end, value, strength }): Mention | [] => {
      const isOrdinary = tokens.slice(start, end).every((token) => isKnown(token) || !token.isContent);
      return strength > MIN_STRENGTH ? { start, end, kind: 'listed', label: `${value}`, isOrdinary } : [];
    });
    const timed = times.map(
      (time): Mention => ({ start: time.start, end: time.end, kind: 'time', label: this.#labelOf(time) }),
    );
    const numbers = numerals
      .filter(({ inWords, value }) => !inWords || value > 1)
      .map(
        ({ start, end, currency }): Mention => ({
          start,
          end,
          kind: 'number',
          label: this.#ifTaken('number', currency ? 'amount' : 'number'),
        }),
      );
    const words = tokens.flatMap((token, start): Mention | [] => {
      const span = { start, end: start + 1 };
      if (SHAPES.email(token.text) || SHAPES.uri(token.text) || SHAPES.channel(token.text))
        return { ...span, kind: 'address', label: undefined };
      const isName =
        token.kind === 'word' && !token.isQuoted && token.isContent && standsOut(sentence, start) && !isKnown(token);
      // A capital may also be a product's, or that of any German noun.
      const isOrdinary = styleOf(token) !== 'identifier';
      return isName
        ? { ...span, kind: 'name', isOrdinary, label: this.#ifTaken('name', isOrdinary ? 'someone' : 'name') }
        : [];
    });
    const isLong = ({ start, end }: Span) => end - start > 1;
    const addresses = words.filter(({ kind }) => kind === 'address');
    return withoutOverlaps([
      ...shaped,
      ...addresses,
      ...timed.filter(isLong),
      ...listed,
      ...timed,
      ...numbers,
      ...words,
    ]).sort((a, b) => a.start - b.start);
  }

  #ifTaken(kind: Field['kind'], label: string): string | undefined {
    return this.#kinds.has(kind) ? label : undefined;
  }

  #labelOf({ kind, slots }: Time): string | undefined {
    if (kind === 'length') return this.#ifTaken('number', 'some time');
    if (kind === 'clock') return this.#ifTaken('time', 'time');
    const isDate = kind === 'day' && (slots.month || slots.weekdays || slots.shift?.unit === 'day');
    return isDate ? this.#ifTaken('time', 'date') : undefined;
  }
}

/** What is left of a sentence to tell its skill by: labels stand for its values, and its courtesies are gone. */
export function gistOf({ text, tokens }: Sentence, mentions: (Span & Pick<Mention, 'label'>)[]): string {
  const labelled = mentions.filter(({ label }) => label !== undefined);
  if (labelled.length === 0) return text;
  const courtesies = tokens.flatMap((token, start) =>
    is(token, 'polite', 'greeting', 'thanks') ? { start, end: start + 1, label: '' } : [],
  );
  let [gist, from, last] = ['', 0, ''];
  for (const { start, end, label = '' } of withoutOverlaps([...labelled, ...courtesies]).sort(
    (a, b) => a.start - b.start,
  )) {
    const between = text.slice(from, tokens[start]?.from);
    // "Ana Berg" is one someone.
    if (between.trim() !== '' || label !== last) gist += between + label;
    [from, last] = [tokens[end - 1]?.to ?? from, label];
  }
  return (gist + text.slice(from)).replace(/^[\s,!.]+|[\s,]+$/g, '').replace(/ {2,}/g, ' ') || text;
}
