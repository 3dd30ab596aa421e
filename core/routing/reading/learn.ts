import { digest, type Json, JsonObject } from '../../base/json.ts';
import { is, type Token, tokensOf, tokensOfName } from '../../base/language/lexicon.ts';
import { coerce, propertiesOf, requiredOf } from '../../base/shape.ts';
import { hasEffects } from '../../policy/rules.ts';
import type { Routable } from '../routable.ts';
import { type Field, fieldOf } from './fields.ts';
import { type Grammar, openingOf, sceneOf, skeletonOf, type Usage } from './grammar.ts';
import { leadOf, moodOf } from './mood.ts';
import { leadInsOf } from './placing.ts';
import { isPause, placeAfter, placeBefore, type Sentence, sentenceOf } from './sentence.ts';
import { styleOf } from './shapes.ts';
import { covers, type Span } from './span.ts';
import { polarityOf } from './switches.ts';

/** An example with more words of its own than this does not tell which of them implies a value. */
const MAX_CUE_WORDS = 3;

interface Example {
  sentence: Sentence;
  args: JsonObject | undefined;
  spans: (Span & { field: Usage })[];
}

/** Learns a skill's grammar from its schema and its examples. */
export function grammarOf(skill: Routable, schema: JsonObject): Grammar {
  const sentences = skill.examples.map(({ text }) => sentenceOf(text));
  const labels = skill.examples.map(({ args }) => args && JsonObject.parse(coerce(args, schema)));
  const fields = [...propertiesOf(schema)].map(([name, property], order): Usage => {
    const samples = labels.flatMap((args) => args?.[name] ?? []);
    return unusedField(fieldOf(name, property, requiredOf(schema).includes(name), samples), order);
  });
  const { description, when = '', keywords = [] } = skill.manifest;
  const about = [skill.name, description, when, ...keywords, ...fields.flatMap(({ name, label }) => [name, label])];
  const grammar: Grammar = {
    skill,
    examples: sentences,
    fields,
    hasEffects: hasEffects(skill.effect),
    vocabulary: new Set(about.flatMap(tokensOfName).map(({ stem }) => stem)),
    verbs: new Set(),
    wording: new Set(),
    moods: new Set(),
    skeletons: new Set(),
    ignoresDays: false,
  };
  const examples = sentences.map((sentence, at) => ({
    sentence,
    args: labels[at],
    spans: locate(grammar, sentence, labels[at]),
  }));
  for (const example of examples) learnWords(grammar, example, examples);
  for (const example of examples) learnPlaces(grammar, example);
  for (const field of fields) learnCues(field, examples);
  const [verb] = tokensOfName(description);
  if (verb && grammar.hasEffects) grammar.verbs.add(verb.stem);
  return grammar;
}

const unusedField = (field: Field, order: number): Usage => ({
  ...field,
  before: new Set(),
  after: new Set(),
  styles: new Set(),
  units: new Set([undefined]),
  maxWords: 0,
  order,
  cues: [],
  hints: [],
  isInverted: false,
  opens: false,
  isSetOff: undefined,
  openings: undefined,
});

/** Where the example's values stand. With no `args`, those that can be found by their looks. */
function locate(grammar: Grammar, sentence: Sentence, args: JsonObject | undefined): Example['spans'] {
  const spans: Example['spans'] = [];
  const isFree = (span: Span) => !covers(spans, span.start) && !covers(spans, span.end - 1);
  for (const field of grammar.fields) {
    const found = field.find(sceneOf(grammar, sentence));
    const guesses = found.filter(({ strength }) => strength > 0.3).slice(0, 1);
    for (const wanted of [args ? (args[field.name] ?? []) : guesses.map(({ value }) => value)].flat()) {
      const same = found.filter(({ value }) => digest(value) === digest(wanted));
      // A relative date has another value at another moment.
      const span = [...same, ...writtenIn(sentence, wanted), ...(field.kind === 'time' ? found : [])].find(isFree);
      if (span) spans.push({ start: span.start, end: span.end, field });
    }
  }
  return spans.sort((a, b) => a.start - b.start);
}

function writtenIn({ tokens }: Sentence, value: Json): Span[] {
  if (typeof value !== 'string') return [];
  const bare = (key: string) => key.replace(/^[#@]/, '');
  const keys = tokensOf(value.replace(/\.$/, '')).map(({ stem }) => bare(stem));
  return tokens.flatMap((token, start) => {
    if (token.text === value) return { start, end: start + 1 };
    return keys.length > 0 && keys.every((key, at) => bare(tokens[start + at]?.stem ?? '') === key)
      ? { start, end: start + keys.length }
      : [];
  });
}

function learnWords(grammar: Grammar, { sentence, args, spans }: Example, all: Example[]): void {
  const { tokens, clauses } = sentence;
  const hasUnfound = !args && grammar.fields.some(({ kind }) => kind === 'name' || kind === 'text');
  const isShared = ({ stem }: Token) =>
    all.some((other) => other.sentence !== sentence && other.sentence.tokens.some((token) => token.stem === stem));
  const leads = clauses.map((clause) => leadOf(sentence, clause));
  for (const [at, token] of tokens.entries()) {
    if (covers(spans, at)) continue;
    grammar.wording.add(token.key).add(`${token.key} ${tokens[at + 1]?.stem ?? ''}`);
    // Where values are not marked, a word of one example alone may be one.
    if (token.isContent && (!hasUnfound || at === leads[0] || isShared(token))) grammar.vocabulary.add(token.stem);
  }
  const moods = clauses.map((clause) => moodOf(sentence, clause, grammar.verbs));
  for (const [at, lead] of leads.entries()) {
    const token = tokens[lead];
    if (moods[at] === 'request' && token?.isContent && !covers(spans, lead)) grammar.verbs.add(token.stem);
  }
  const opensWithValue = covers(spans, leads[0] ?? 0) && !moods.includes('question');
  grammar.moods.add(opensWithValue ? 'statement' : (moods[0] ?? 'request'));
  grammar.ignoresDays ||=
    !grammar.hasEffects &&
    sentence.times.some(({ kind, start }) => kind === 'day' && !covers(spans, start)) &&
    grammar.fields.length === 0;
  if (!hasUnfound) grammar.skeletons.add(skeletonOf(sentence, spans));
}

function learnPlaces({ fields }: Grammar, { sentence, args, spans }: Example): void {
  for (const [order, span] of spans.entries()) {
    const { field } = span;
    const words = sentence.tokens.slice(span.start, span.end);
    if (field.maxWords === 0) field.order = order;
    field.isSetOff =
      (field.isSetOff ?? true) && Boolean(words[0]?.isQuoted || isPause(sentence.tokens[span.start - 1]));
    const previous = spans.find(({ end }) => end === span.start);
    if (previous && field.kind === 'name') field.before.add(`<${previous.field.name}>`);
    field.units.add(sentence.numerals.find(({ start }) => start === span.start)?.unit);
    field.opens ||= span.start === 0;
    field.maxWords = Math.max(field.maxWords, words.length);
    field.styles.add(styleOf(words[0] ?? { text: '' }));
    for (const [side, at] of [
      ['before', placeBefore(sentence, span)],
      ['after', placeAfter(sentence, span)],
    ] as const) {
      const token = sentence.tokens[at];
      if (token && !covers(spans, at) && !(side === 'after' && isPause(token)))
        for (const stem of side === 'before' && field.kind !== 'text' ? leadInsOf(token) : [token.stem])
          field[side].add(stem);
    }
  }
  for (const field of fields.filter(({ words }) => words.some((word) => is(word, 'code')))) {
    const value = args?.[field.name];
    // The examples turn words into code here, as "half of 8" into "8 / 2", which only a model can do.
    const isRewritten = typeof value === 'string' && !spans.some((span) => span.field === field);
    if (isRewritten) field.openings = new Set([...(field.openings ?? []), openingOf(tokensOf(value)[0])]);
  }
}

/** An example may set a switch or a listed value with words that no other example has, as "total" sets `sum`. */
function learnCues(field: Usage, examples: Example[]): void {
  if (field.kind !== 'switch' && field.kind !== 'listed') return;
  const labelled = examples.filter(({ args }) => args);
  const wordsOf = ({ sentence, spans }: Example) =>
    sentence.tokens.filter((token, at) => (token.isContent || is(token, 'urgency')) && !covers(spans, at));
  const votes = labelled.flatMap(({ sentence, args, spans }) => {
    const said = polarityOf(sentence, spans);
    return said && typeof args?.[field.name] === 'boolean' ? [said.value === args[field.name]] : [];
  });
  field.isInverted = votes.length > 0 ? !votes.includes(true) : field.words.some((word) => isNegative(word));

  for (const example of labelled) {
    const value = example.args?.[field.name];
    if (value === undefined || example.spans.some((span) => span.field === field)) continue;
    const others = labelled.filter(({ args }) => args?.[field.name] !== value).flatMap(wordsOf);
    const stems = wordsOf(example)
      .map(({ stem }) => stem)
      .filter((stem) => !others.some((other) => other.stem === stem));
    field.hints.push(...stems);
    if (stems.length > 0 && stems.length <= MAX_CUE_WORDS) field.cues.push({ stems, value });
  }
}

/** As in `disabled` and `muted`. */
const isNegative = ({ key }: Token) =>
  [key, key.slice(0, -1), key.slice(0, -2)].some((form) => is(tokensOf(form)[0], 'off'));
