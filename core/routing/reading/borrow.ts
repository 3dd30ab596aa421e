import type { Attachment } from '../../base/content.ts';
import { digest, type Json, type JsonObject } from '../../base/json.ts';
import { is } from '../../base/language/lexicon.ts';
import { takesFiles } from '../../base/shape.ts';
import { type Grammar, sceneOf, type Usage } from './grammar.ts';
import { standsOut, strangersIn } from './names.ts';
import { isNameOf, type Placed } from './placing.ts';
import { type Sentence, sentenceOf, textOf } from './sentence.ts';
import { styleOf } from './shapes.ts';
import type { Moment } from './times.ts';

/** Something that was said before a message: a request's arguments, a result, or what anyone wrote. */
export interface Source {
  args?: JsonObject | undefined;
  text?: string | undefined;
  attachments?: Attachment[] | undefined;
  /** "This" can stand for the whole text, as for a message that started the thread or was forwarded. */
  isTopic?: boolean | undefined;
}

const MAX_TOPIC_LENGTH = 500;
const sentences = new WeakMap<Source, Sentence>();

/**
 * Values for the `wanted` arguments from the sources, of which the latest comes first. Each is taken from the first
 * source that has any, and only if it has just one. An optional argument comes along only with a required one. No
 * value is taken that the message has `placed` already.
 */
export function borrow(
  grammar: Grammar,
  wanted: Usage[],
  sources: Source[],
  moment: Moment,
  placed: Placed[],
): JsonObject {
  const borrowed: JsonObject = {};
  const used = new Set<Source>();
  for (const field of wanted.toSorted((a, b) => Number(b.isRequired) - Number(a.isRequired))) {
    for (const source of field.isRequired ? sources : used) {
      // A file that was posted since takes the place of one that was named.
      if (source.attachments?.length && takesFiles(field.schema)) break;
      const [only, ...more] = new Map(
        valuesIn(source, field, grammar, moment)
          .filter((value) => !placed.some((each) => each.value === value))
          .map((value) => [digest(value), value]),
      ).values();
      if (only === undefined) continue;
      if (more.length === 0 || field.isList) borrowed[field.name] = field.isList ? [only, ...more] : only;
      used.add(source);
      break;
    }
  }
  return borrowed;
}

function valuesIn(source: Source, field: Usage, grammar: Grammar, moment: Moment): Json[] {
  const find = (sentence: Sentence) =>
    field.find(sceneOf(grammar, sentence, moment)).filter(({ strength, fault }) => strength > 0.3 && !fault);
  if (field.kind === 'text')
    return field.isRequired && source.isTopic && source.text && source.text.length <= MAX_TOPIC_LENGTH
      ? [source.text]
      : [];
  if (source.args) {
    const named = Object.entries(source.args).filter(
      ([name]) => field.kind === 'listed' || field.kind === 'shaped' || isSameName(name, field),
    );
    const values = named.flatMap(([, value]) => value ?? []).flat();
    return field.kind === 'name'
      ? values
      : values.flatMap((value) => find(sentenceOf(`${value}`)).map((found) => found.value));
  }
  // "Tomorrow" meant another day when it was written.
  if (field.kind === 'time') return [];
  const sentence = sentences.get(source) ?? sentenceOf(source.text ?? '');
  sentences.set(source, sentence);
  const { tokens } = sentence;
  // As in "room 12" and "service=billing".
  const isLabelled = (start: number) =>
    isNameOf(field, tokens[/^[=:]$/.test(tokens[start - 1]?.key ?? '') ? start - 2 : start - 1]);
  if (field.kind === 'name') {
    const alike = strangersIn(grammar, sentence, []).filter(({ start, end }) => {
      const style = styleOf(tokens[start] ?? { text: '' });
      return (
        style !== 'plain' &&
        field.styles.has(style) &&
        (standsOut(sentence, start) || end - start > 1) &&
        tokens[end]?.key !== '='
      );
    });
    const given = [...tokens.keys()].filter(
      (at) => isLabelled(at) && tokens[at]?.isContent && tokens[at - 1]?.kind === 'mark',
    );
    const labelled = [
      ...given.map((start) => alike.find((span) => span.start === start) ?? { start, end: start + 1 }),
      ...alike.filter(({ start }) => isLabelled(start)),
    ];
    return (labelled.length > 0 ? labelled : alike).map((span) => textOf(sentence, span));
  }
  const found = find(sentence).filter(({ start }) => !is(tokens[start - 1], 'except'));
  const labelled = found.filter(({ start }) => isLabelled(start));
  return (labelled.length > 0 ? labelled : found).map(({ value }) => value);
}

const isSameName = (name: string, field: Usage) => name.replace(/s$/, '') === field.name.replace(/s$/, '');
