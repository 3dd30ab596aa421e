import { isDeepStrictEqual } from 'node:util';
import { abridge } from '../../base/content.ts';
import { digest, type Json } from '../../base/json.ts';
import { textOf } from '../../base/template.ts';
import { hasEffects } from '../../policy/rules.ts';
import { attachmentsOf } from '../../request/record.ts';
import type { Field } from '../../routing/reading/fields.ts';
import { sentenceOf } from '../../routing/reading/sentence.ts';
import { hasWords, isSaid, standsIn } from '../../routing/reading/stated.ts';
import type { Skill } from '../../skill/skill.ts';
import { contextOf } from '../context.ts';
import type { ConversationStep } from '../deps.ts';
import { wordFor } from './checks.ts';
import type { Source } from './dossier.ts';

const MAX_QUOTED_LENGTH = 60;

/** Where a value comes from: the texts that it stands in, or the model, which wrote it, chose it or took a word to mean it. */
export type Provenance = Source[] | 'written' | 'chosen' | { word: string };

export function ownWords({ text, request }: ConversationStep): Source {
  return {
    name: 'your message',
    kind: 'own',
    text: [text, ...attachmentsOf(request).map(({ name }) => name)].join('\n'),
  };
}

/** Gives a function that finds the first source of a value, or of each in a list. */
export async function tracer({ deps, request }: ConversationStep, sources: Source[]) {
  const moment = await contextOf(deps, request).moment();
  return (field: Field, value: Json): Source[] | undefined => {
    const items = [value].flat();
    const found = items.map((item) =>
      sources.find(({ kind, text }) =>
        kind === 'own' ? isSaid(field, item, text, moment) : standsIn(field, item, text),
      ),
    );
    // Repeats could spell out something else.
    return new Set(items.map(digest)).size === items.length && found.every((source) => source !== undefined)
      ? found
      : undefined;
  };
}

export interface Claim {
  skill: Skill;
  field: Field;
  value: Json;
  /** The words that code could not place. One of them may mean the value. Undefined if the model may choose freely. */
  unknown: string[] | undefined;
  sources: Source[];
}

/** On what ground a value is taken that stands nowhere. With none, it is invented. */
export async function warrantFor(
  step: ConversationStep,
  { skill, field, value, unknown, sources }: Claim,
): Promise<Provenance | undefined> {
  const isProse = ['text', 'request', 'opaque'].includes(field.kind);
  if (!unknown) return isProse ? 'written' : 'chosen';
  const samples = skill.examples.flatMap(({ args }) => args?.[field.name] ?? []);
  // A bare "page platform" gives nothing to write about.
  const hasMaterial = unknown.length > 0 || sources.length > 1 || sentenceOf(step.text).clauses.length > 1;
  if (isProse) return hasMaterial && !samples.includes(value) ? 'written' : undefined;
  if (field.isRequired && field.kind === 'switch') return 'chosen';
  // What is searched for may be put in other words than the person's.
  const isReworded = (word: string) => word.length > 3 && sources.some(({ text }) => hasWords(text, word));
  if (field.kind === 'name' && !hasEffects(skill.reach) && textOf(value).split(/\s+/).some(isReworded)) return 'chosen';
  // Dates are worked out by code alone.
  if (field.kind === 'time' || unknown.length === 0) return undefined;

  const unlike = typeof value === 'boolean' ? !value : typeof value === 'number' ? value + 7 : 'zebra';
  const decoy = [field.schema.enum ?? [], samples]
    .flat()
    .find((other) => other !== null && !isDeepStrictEqual(other, value));
  const word = await wordFor(step, field.name, [value, decoy ?? unlike], unknown);
  return word ? { word } : undefined;
}

/** What a card says of a value. Nothing if the person gave it. */
export function noteOn(name: string, value: Json, from: Provenance, seen: Source[]): string | undefined {
  const quoted = `${name} “${abridge(textOf(value), MAX_QUOTED_LENGTH)}”`;
  const others = Array.isArray(from) ? from : seen;
  const names = [...new Set(others.flatMap((source) => (source.kind === 'own' ? [] : source.name)))].join(' and ');
  if (Array.isArray(from)) return names ? `From ${names}: ${quoted}.` : undefined;
  const act =
    from === 'written'
      ? `wrote the ${name}`
      : from === 'chosen'
        ? `chose ${quoted}`
        : `took “${from.word}” to mean ${quoted}`;
  return `The model ${act}${names && `, after reading ${names}`}.`;
}
