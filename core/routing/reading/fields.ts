import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { is, type Token, tokensOf, tokensOfName } from '../../base/language/lexicon.ts';
import { aliasesOf, REQUEST_FORMAT, typesOf } from '../../base/shape.ts';
import { Listed } from './listed.ts';
import { Pattern } from './pattern.ts';
import { clocksIn, datesIn, instantsIn, isAboutTime, quantitiesIn, timeWordsIn } from './quantities.ts';
import type { Scene } from './sentence.ts';
import { isShape, SHAPES, type Shape, shapeOf } from './shapes.ts';
import { type Value, withoutOverlaps } from './span.ts';

/** A pattern that takes one of these takes nearly any word, and so cannot find its value. */
const ORDINARY_WORDS = ['please', 'Please', 'thank you'];
/** The strength of a match by what it is made of. "ALERT" and "2024" may fit a pattern by chance. */
const MATCH = { letters: 0.3, digits: 0.6, mixed: 1 };
const MAX_ID_LENGTH = 200;
const MAX_NAME_WORDS = 3;

/** One argument of a skill, with the means to find its values. */
export interface Field {
  name: string;
  /**
   * The first four are found by their looks. A `switch` is found by words for on and off, a `name` and a `text` by
   * where they stand, and a `request` is the whole message.
   */
  kind: 'listed' | 'shaped' | 'number' | 'time' | 'switch' | 'name' | 'text' | 'request' | 'opaque';
  /** Of one value, if it takes a list. */
  schema: JsonObject;
  pattern: Pattern | undefined;
  isList: boolean;
  isRequired: boolean;
  /** The words of its name. */
  words: Token[];
  /** A word that can stand for any of its values. */
  label: string;
  /** Fields with the same signature find the same values. */
  signature: string;
  find(scene: Scene): Value[];
}

type Finder = Pick<Field, 'kind' | 'find'> & { signature?: string };

/** `samples` are the values that the skill's examples give it. */
export function fieldOf(name: string, property: JsonObject, isRequired: boolean, samples: Json[]): Field {
  const isList = typesOf(property).includes('array');
  const own = isList && isObject(property.items) ? property.items : property;
  // A value that may be null is the first of two alternatives.
  const [alternative = {}] = [own.anyOf ?? own.oneOf ?? []].flat().flatMap((each) => (isObject(each) ? [each] : []));
  const schema = { ...alternative, ...own };
  const pattern = typeof schema.pattern === 'string' ? new Pattern(schema.pattern) : undefined;
  const words = tokensOfName(name);
  const described = tokensOfName(`${property.description ?? ''}`).filter(({ isContent }) => isContent);
  const tells = (word: Token) => word.isContent && !is(word, 'generic');
  const label = (words.some(tells) ? words : described.filter(tells).slice(-1)).map(({ key }) => key).join(' ') || name;

  const finder =
    finderByType(schema, [...words, ...described]) ?? finderOfText(schema, pattern, words, samples.flat().map(String));
  const { signature = name } = finder;
  return {
    ...finder,
    name,
    schema,
    pattern,
    isList,
    words,
    label,
    signature,
    isRequired: isRequired && property.default === undefined,
  };
}

/** The listed values, each by its own words and by its aliases. */
export const entriesOf = (schema: JsonObject): [string, Json][] => [
  ...[schema.enum ?? []].flat().flatMap((value): [string, Json][] => (value === null ? [] : [[`${value}`, value]])),
  ...aliasesOf(schema),
];

const unfound = (kind: Field['kind']): Finder => ({ kind, find: () => [] });

/** Undefined for a string that is not from a list. */
function finderByType(schema: JsonObject, about: Token[]): Finder | undefined {
  const types = typesOf(schema);
  if (schema.format === REQUEST_FORMAT) return unfound('request');
  if (types.includes('boolean')) return unfound('switch');
  if (types.includes('number') || types.includes('integer'))
    return { kind: 'number', find: quantitiesIn(schema, about) };
  if (!Array.isArray(schema.enum))
    return types.length === 0 || types.includes('string') ? undefined : unfound('opaque');
  const listed = new Listed(entriesOf(schema));
  return { kind: 'listed', find: ({ sentence, isKnown }) => listed.find(sentence.tokens, isKnown) };
}

/** By its format, else its pattern, else what the examples' values or its name show it to be. */
function finderOfText({ format }: JsonObject, pattern: Pattern | undefined, name: Token[], samples: string[]): Finder {
  const allAre = (test: (text: string) => boolean) => samples.length > 0 && samples.every(test);
  const strict = pattern?.firstOf(...ORDINARY_WORDS) ? undefined : pattern;
  const isWritten = (sample: string, form: RegExp) =>
    strict ? strict.firstOf('12345', sample) === sample : allAre((text) => form.test(text));
  if (format === 'date-time') return { kind: 'time', find: instantsIn };
  if (format === 'date' || isWritten('2024-12-31', /^\d{4}-\d\d-\d\d$/)) return { kind: 'time', find: datesIn };
  if (format === 'time' || isWritten('23:59', /^\d\d:\d\d$/))
    return { kind: 'time', find: clocksIn(format === 'time') };

  const declared = shapeNamed(format);
  if (declared) return shaped(declared);
  if (strict) return { kind: 'shaped', signature: strict.source, find: (scene) => matchesIn(scene, strict) };
  const shown = samples[0] === undefined ? shapeNamed(name.at(-1)?.key) : shapeOf(samples[0]);
  if (shown && shown !== 'channel' && samples.every(SHAPES[shown])) return shaped(shown);
  if (samples.filter(isAboutTime).length > samples.length / 2) return { kind: 'time', find: timeWordsIn };

  const isProse = (words: Token[]) => words.length > MAX_NAME_WORDS || words.some((word) => !word.isContent);
  const takesProse = !pattern || pattern.firstOf('thank you');
  return unfound(takesProse && (is(name.at(-1), 'prose') || samples.map(tokensOf).some(isProse)) ? 'text' : 'name');
}

const shapeNamed = (name: Json | undefined) => (name === 'url' ? 'uri' : isShape(name) ? name : undefined);

function shaped(shape: Shape): Finder {
  const find = ({ sentence: { tokens } }: Scene) =>
    tokens.flatMap(({ text, kind }, start) =>
      kind === 'word' && SHAPES[shape](text) ? { start, end: start + 1, value: text, strength: 1 } : [],
    );
  return { kind: 'shaped', signature: shape, find };
}

/** People write "inc-204", "INC 204" and "v1.2.3" for INC-204 and 1.2.3. */
function matchesIn({ sentence: { tokens } }: Scene, pattern: Pattern): Value[] {
  // Any word would fit a pattern of capitals once it is raised to them.
  const inAnyCase = (form: string) => (/\d/.test(form) ? [form, form.toUpperCase(), form.toLowerCase()] : form);
  const singles = tokens.flatMap(({ text, kind }, start) => {
    const forms = [text, text.replace(/^(?:v(?=\d)|[#@])/i, ''), text.replace(/^([a-z]+)(?=\d+$)/i, '$1-')];
    return kind === 'mark' || text.length > MAX_ID_LENGTH
      ? []
      : { start, end: start + 1, forms: [...new Set(forms)].flatMap(inAnyCase) };
  });
  const pairs = tokens.flatMap(({ text, isContent, kind }, start) => {
    const next = tokens[start + 1];
    const isPair =
      isContent &&
      kind === 'word' &&
      next?.kind === 'word' &&
      /\d/.test(next.text) &&
      text.length + next.text.length < MAX_ID_LENGTH;
    return isPair
      ? { start, end: start + 2, forms: [`${text} ${next.text}`, `${text}-${next.text}`].flatMap(inAnyCase) }
      : [];
  });
  const spans = [...singles, ...pairs];
  const matches = pattern.firstOfEach(spans.map(({ forms }) => forms));
  const found = spans.flatMap(({ start, end }, at): Value | [] => {
    const value = matches[at];
    return value === undefined
      ? []
      : {
          start,
          end,
          value,
          strength: MATCH[/^\d+$/.test(value) ? 'digits' : /^[a-z]+$/i.test(value) ? 'letters' : 'mixed'],
        };
  });
  return withoutOverlaps(found);
}
