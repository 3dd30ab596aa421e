import { isDeepStrictEqual } from 'node:util';
import { abridge } from '../../base/content.ts';
import type { Json, JsonObject } from '../../base/json.ts';
import { propertiesOf, requiredOf, takesFiles } from '../../base/shape.ts';
import { textOf } from '../../base/template.ts';
import { hasEffects } from '../../policy/rules.ts';
import { attachmentsOf } from '../../request/record.ts';
import { fillArguments } from '../../routing/fill.ts';
import { type Field, fieldOf } from '../../routing/reading/fields.ts';
import { hasWords, isSaid, standsIn } from '../../routing/reading/stated.ts';
import type { Candidate } from '../../routing/routing.ts';
import { keepsInside } from '../../skill/permission.ts';
import type { Fillable, Skill } from '../../skill/skill.ts';
import { contextOf } from '../context.ts';
import type { ConversationStep } from '../deps.ts';
import { wordFor } from './checks.ts';
import type { Dossier, Source } from './dossier.ts';
import { couldCarryData } from './leaks.ts';
import { requestIn, type Voice } from './move.ts';

const MAX_QUOTED_LENGTH = 60;

/** What is known of a call before the model is asked for its arguments. */
export interface Given {
  /** This step alone, in the model's words. Empty if it is the whole task. */
  task: string;
  /** What code has read, and the model cannot change. */
  fixed?: JsonObject;
  /** What code has read, for where the model has nothing better. */
  read?: JsonObject;
  /** Arguments that only the person can settle. */
  doubts?: string[];
  /** The words that code could not place. One of them may mean a value. Undefined if the model may choose values freely. */
  unknown: string[] | undefined;
  /** A result is a source only if it, or its call, has one of these words. */
  mustMention?: string[] | undefined;
  /** It only serves another step, so the model may make nothing up for it. */
  isLookUp?: boolean | undefined;
  /** More text that values may come from. */
  sources?: Source[];
}

export interface Filled extends Required<Pick<Candidate, 'args' | 'sources' | 'mayLeak'>> {
  /** The required arguments that have no value. */
  missing: Field[];
  /** The model has had a say in some value. */
  isGuess: boolean;
  /** The model wrote some value itself. */
  isWritten: boolean;
}

function fieldsOf({ input: { schema }, examples }: Fillable): Field[] {
  return [...propertiesOf(schema)].map(([name, property]) =>
    fieldOf(
      name,
      property,
      requiredOf(schema).includes(name),
      examples.flatMap(({ args }) => args?.[name] ?? []),
    ),
  );
}

/** Asks the model for the arguments, and keeps those that have a source. */
export async function fill(
  step: ConversationStep,
  voice: Voice,
  dossier: Dossier,
  skill: Skill,
  given: Given,
): Promise<Filled> {
  const { task, fixed = {}, read = {}, doubts = [], unknown } = given;
  const fillable = await skill.fillable();
  const fields = fieldsOf(fillable).filter(({ name }) => !doubts.includes(name));
  const isOpen = ({ name, kind }: Field) => !(name in fixed) && (kind !== 'request' || !unknown);
  const { model } = step.deps.config;
  const words = task ? `${requestIn(step, dossier)}\nThe step to fill in now: ${task}` : dossier.task;
  const proposed =
    model && fields.some(isOpen)
      ? await fillArguments(model, fillable, words, step.urgency(voice.priority), {
          data: await dossier.quoted(skill.name),
        })
      : {};

  const sources = [ownWords(step), ...(given.sources ?? []), ...(await dossier.sources(skill.name))];
  const isTied = ({ kind, text, call = '' }: Source) =>
    kind !== 'result' || (given.mustMention?.some((word) => hasWords(`${call} ${text}`, word)) ?? true);
  const sourcesOf = await tracer(step, sources.filter(isTied));
  const filled: Filled = { args: {}, sources: {}, missing: [], mayLeak: false, isGuess: false, isWritten: false };
  for (const field of fields) {
    const { name } = field;
    const offered =
      field.kind === 'request' ? (proposed[name] ?? (task || undefined)) : isOpen(field) ? proposed[name] : undefined;
    const ownReading = fixed[name] ?? read[name];
    // Code knows better what "off" means than a small model does.
    const isHeard = offered !== undefined && !(name in fixed) && !(field.kind === 'switch' && name in read);
    const basis =
      isHeard &&
      (sourcesOf(field, offered) ??
        (!given.isLookUp && (ownReading === undefined || field.kind === 'text')
          ? await warrantFor(step, { skill, fillable, field, value: offered, unknown, sources })
          : undefined));
    const value = basis ? offered : ownReading;
    if (value === undefined) {
      if (field.isRequired && field.kind !== 'request' && !takesFiles(field.schema)) filled.missing.push(field);
      continue;
    }
    filled.args[name] = value;
    const from = basis || sourcesOf(field, value) || [];
    const isModels = !isDeepStrictEqual(value, ownReading);
    filled.isGuess ||= isModels;
    filled.isWritten ||= from === 'written';
    const note = noteOn(name, value, from, sources);
    if (note) filled.sources[name] = note;
    filled.mayLeak ||=
      (isModels || !given.fixed) &&
      !keepsInside(skill) &&
      couldCarryData(field, fields, Array.isArray(from) ? from : undefined, sources);
  }
  return filled;
}

/** Those of the arguments that the model finds in a person's words, and that the words do give. */
export async function givenIn(step: ConversationStep, skill: Skill, text: string): Promise<JsonObject> {
  const [{ model }, fillable] = [step.deps.config, await skill.fillable()];
  const proposed = model ? await fillArguments(model, fillable, text, step.urgency('reply')) : {};
  const sourcesOf = await tracer(step, [{ ...ownWords(step), text }]);
  const stated = fieldsOf(fillable).filter(
    (field) => field.name in proposed && sourcesOf(field, proposed[field.name] ?? null),
  );
  return Object.fromEntries(stated.map(({ name }) => [name, proposed[name] ?? null]));
}

function ownWords({ text, request }: ConversationStep): Source {
  return { name: '', kind: 'own', text: [text, ...attachmentsOf(request).map(({ name }) => name)].join('\n') };
}

/** Gives a function that finds the source of a value, or of each in a list. A default needs none. */
async function tracer({ deps, request }: ConversationStep, sources: Source[]) {
  const moment = await contextOf(deps, request).moment();
  return (field: Field, value: Json): Source[] | undefined => {
    if (isDeepStrictEqual(value, field.schema.default)) return [];
    const found = [value]
      .flat()
      .map((item) =>
        sources.find(({ kind, text }) =>
          kind === 'own' ? isSaid(field, item, text, moment) : standsIn(field, item, text),
        ),
      );
    return found.every((source) => source !== undefined) ? found : undefined;
  };
}

/** On what ground a value is taken that stands nowhere: the model wrote it, chose it, or took a word to mean it. */
type Warrant = 'written' | 'chosen' | { word: string };

interface Claim extends Pick<Given, 'unknown'> {
  skill: Skill;
  fillable: Fillable;
  field: Field;
  value: Json;
  sources: Source[];
}

async function warrantFor(step: ConversationStep, claim: Claim): Promise<Warrant | undefined> {
  const { skill, fillable, field, value, unknown, sources } = claim;
  const isProse = ['text', 'request', 'opaque'].includes(field.kind);
  if (!unknown) return isProse ? 'written' : 'chosen';
  const isFromExample = fillable.examples.some(({ args }) => isDeepStrictEqual(args?.[field.name], value));
  if (isProse) return isFromExample || (unknown.length === 0 && sources.length === 1) ? undefined : 'written';
  if (field.isRequired && field.kind === 'switch') return 'chosen';
  // What is searched for may be put in other words than the person's.
  const isReworded = textOf(value)
    .split(/\s+/)
    .some((word) => word.length > 3 && sources.some(({ text }) => hasWords(text, word)));
  if (field.kind === 'name' && !hasEffects(skill.reach) && isReworded) return 'chosen';
  // Dates are worked out by code alone.
  if (field.kind === 'time' || unknown.length === 0) return undefined;
  const others = [
    field.schema.enum ?? [],
    fillable.examples.map(({ args }) => args?.[field.name] ?? []),
    typeof value === 'boolean' ? !value : [],
  ];
  const decoy = others.flat(2).find((other) => other !== null && !isDeepStrictEqual(other, value));
  const word = await wordFor(
    step,
    field.name,
    [value, decoy ?? (typeof value === 'number' ? value + 7 : 'zebra')],
    unknown,
  );
  return word ? { word } : undefined;
}

/** What a card says of a value. Nothing if the person gave it. */
function noteOn(name: string, value: Json, from: Source[] | Warrant, all: Source[]): string | undefined {
  const quoted = `${name} “${abridge(textOf(value), MAX_QUOTED_LENGTH)}”`;
  const namesOf = (sources: Source[]) =>
    [...new Set(sources.map((source) => source.name))].filter(Boolean).join(' and ');
  if (Array.isArray(from)) return namesOf(from) ? `From ${namesOf(from)}: ${quoted}.` : undefined;
  if (typeof from === 'object') return `The model took “${from.word}” to mean ${quoted}.`;
  const seen = namesOf(all.filter(({ kind }) => kind !== 'own'));
  return `The model ${from === 'written' ? `wrote the ${name}` : `chose ${quoted}`}${seen && `, after reading ${seen}`}.`;
}
