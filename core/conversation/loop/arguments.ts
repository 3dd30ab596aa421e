import { isDeepStrictEqual } from 'node:util';
import type { Json, JsonObject } from '../../base/json.ts';
import { is, tokensOf } from '../../base/language/lexicon.ts';
import { takesFiles } from '../../base/shape.ts';
import { fillArguments } from '../../routing/fill.ts';
import type { Field } from '../../routing/reading/fields.ts';
import { hasWords } from '../../routing/reading/stated.ts';
import type { Candidate } from '../../routing/routing.ts';
import { fieldsOf } from '../../routing/stated-arguments.ts';
import type { Skill } from '../../skill/skill.ts';
import type { ConversationStep } from '../deps.ts';
import { type Dossier, labelOf, type Source } from './dossier.ts';
import { couldCarryData } from './leaks.ts';
import { requestIn, type Voice } from './move.ts';
import { type Claim, noteOn, ownWords, type Provenance, tracer, warrantFor } from './provenance.ts';

/** What is known of a call before the model is asked for its arguments. */
export interface Given extends Pick<Claim, 'unknown'> {
  /** This step alone, in the model's words. Empty if it is the whole task. */
  task: string;
  /** What code has read in the person's words. The model may replace it only with other words of theirs, or with the result of looking it up. */
  firm?: JsonObject;
  /** Set if that was for this very call. Then the model can change only a name that was `read`, and nothing that was `ruled`. */
  standing?: 'read' | 'ruled' | undefined;
  /** What it has guessed, for where the model has nothing better. */
  guessed?: JsonObject | undefined;
  /** Arguments that the reading is in doubt about. */
  doubts?: string[] | undefined;
  /** A result is a source only if it, or its call, has one of these words. */
  mustMention?: string[] | undefined;
  /** The words describe a value that has to be looked up. */
  isDescribed?: boolean;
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

/** Asks the model for the arguments, and keeps those that have a source. */
export async function fill(
  step: ConversationStep,
  voice: Voice,
  dossier: Dossier,
  skill: Skill,
  given: Given,
): Promise<Filled> {
  const { task, standing, firm = {}, guessed = {}, doubts = [], unknown, mustMention } = given;
  const fillable = await skill.fillable();
  // Which of two words is a name is for a model to see. Any other doubt is the person's to settle.
  const fields = fieldsOf(fillable).filter(
    ({ name, kind }) => !doubts.includes(name) || (kind === 'name' && !offersChoice(step.text)),
  );
  // Code knows better what "off" means than a small model does.
  const isFixed = ({ name, kind }: Field) =>
    name in firm && (kind === 'switch' || standing === 'ruled' || (standing === 'read' && kind !== 'name'));
  const isOpen = (field: Field) => !isFixed(field) && !(field.kind === 'request' && unknown);
  const { model } = step.deps.config;
  const words = task ? `${requestIn(step, dossier)}\nThe step to fill in now: ${task}` : dossier.task;
  const proposed =
    model && fields.some(isOpen)
      ? await fillArguments(model, fillable, words, step.urgency(voice.priority), {
          data: await dossier.quoted(skill.name),
        })
      : {};

  const sources = [ownWords(step), ...(given.sources ?? []), ...(await dossier.sources(skill.name))];
  const isTied = ({ call, text }: Source) =>
    !call || (mustMention?.some((word) => hasWords(`${labelOf(call)} ${text}`, word)) ?? true);
  const sourcesOf = await tracer(step, sources.filter(isTied));

  // In "whoever is on call for data", the answer is not "data".
  const isQuery = ({ kind, name }: Field, value: Json) =>
    given.isDescribed &&
    kind === 'name' &&
    dossier.calls.some(({ args }) => args[name] !== value && Object.values(args).includes(value));

  async function groundsFor(field: Field, value: Json): Promise<Provenance | undefined> {
    const [from, read] = [sourcesOf(field, value), firm[field.name] ?? guessed[field.name]];
    const isFoundBy = ({ call }: Source) =>
      Object.values(call?.args ?? {}).some((each) => isDeepStrictEqual(each, read));
    const mayReplace =
      !(field.name in firm) ||
      field.kind === 'text' ||
      from?.every((source) => source.kind === 'own' || isFoundBy(source));
    if (from) return mayReplace && !isQuery(field, value) ? from : undefined;
    if (given.isLookUp || (read !== undefined && field.kind !== 'text')) return undefined;
    return isDeepStrictEqual(value, field.schema.default)
      ? []
      : warrantFor(step, { skill, field, value, unknown, sources });
  }

  const filled: Filled = { args: {}, sources: {}, missing: [], mayLeak: false, isGuess: false, isWritten: false };
  for (const field of fields) {
    const { name, kind } = field;
    const read = firm[name] ?? guessed[name];
    const offered =
      (isOpen(field) ? proposed[name] : undefined) ??
      (kind === 'request' && read === undefined && task ? task : undefined);
    const grounds = offered === undefined ? undefined : await groundsFor(field, offered);
    const value = grounds ? offered : read;
    if (value === undefined || isQuery(field, value)) {
      if (field.isRequired && kind !== 'request' && !takesFiles(field.schema)) filled.missing.push(field);
      continue;
    }
    const from = grounds ?? sourcesOf(field, value) ?? [];
    const [note, isModels] = [noteOn(name, value, from, sources), !isDeepStrictEqual(value, read)];
    filled.args[name] = value;
    if (note) filled.sources[name] = note;
    filled.isGuess ||= isModels;
    filled.isWritten ||= from === 'written';
    filled.mayLeak ||=
      (isModels || !standing) && couldCarryData(field, Array.isArray(from) ? from : undefined, sources);
  }
  return filled;
}

const offersChoice = (text: string) => tokensOf(text).some((token) => is(token, 'or', 'except'));
