import { z } from 'zod';
import { digest, isObject, type Json, JsonObject } from '../json.ts';
import type { Runtime } from '../runtime.ts';
import { coerce, optionsIn, propertiesOf, requiredOf, type Shape, typesOf, zodShape } from '../skill/shape.ts';
import { findSkill } from '../skill/skill.ts';
import type { Button, Dialog, Field } from '../surface.ts';
import { answer, EDIT, findQuestion, type Objection, screen, type Verdict } from './answer.ts';
import { ACTIONS } from './buttons.ts';
import type { Question, Texts, Vote } from './record.ts';
import { update } from './storage.ts';

const MAX_REASON_LENGTH = 200;
const PROSE = /^(body|text|message|content|code|query|sql|prompt|notes?|description)$/;

interface Opening extends Pick<Button, 'target' | 'value'>, Pick<Vote, 'user' | 'source'> {}

/** The dialog behind a button, generated from the skill's schema. */
export async function openDialog(runtime: Runtime, opening: Opening): Promise<Dialog | Objection> {
  const found = await lookUp(runtime, opening);
  if ('notice' in found) return found;
  const { question, form, input } = found;
  const opener = { target: opening.target, value: opening.value };
  if (opener.value === ACTIONS.reason) {
    const hint = `For the person who asked, in up to ${MAX_REASON_LENGTH} characters`;
    const reason = { name: 'reason', hint, required: true, options: [], multiline: false, value: '' };
    return { opener, title: form.skill, submit: 'Deny', fields: withDraft([reason], question, opening.user) };
  }
  const fields = fieldsOf(input.schema, runtime.secrets.mask(form.args), question.options);
  const submit = opener.value === ACTIONS.edit ? 'Save' : 'Submit';
  return { opener, title: form.skill, submit, fields: withDraft(fields, question, opening.user) };
}

/** Takes what was entered in the fields that were shown. What is turned down is kept for the next try. */
export async function submitDialog(
  runtime: Runtime,
  opening: Opening,
  values: Texts,
): Promise<Verdict | { errors: Texts }> {
  const found = await lookUp(runtime, opening);
  if ('notice' in found) return found;
  const { target, user, source } = opening;
  const entered = opening.value === ACTIONS.reason ? readReason(values) : readArgs(runtime, found, values);
  if ('args' in entered && opening.value === ACTIONS.edit && digest(entered.args) === digest(found.form.args)) {
    return { kind: 'invalid', notice: 'Nothing was changed, so the card stands.' };
  }
  if (!('errors' in entered)) return answer(runtime, target, { user, source, value: answerOf(opening), ...entered });
  await update(runtime, found.snapshot, ({ questions }) => {
    const question = questions.find(({ id, state }) => id === target && state === 'open');
    if (question) question.drafts = { ...question.drafts, [user]: { values, errors: entered.errors } };
  });
  return entered;
}

const answerOf = ({ value }: Opening) => (value === ACTIONS.reason ? 'deny' : value === ACTIONS.edit ? EDIT : value);

async function lookUp(runtime: Runtime, opening: Opening) {
  const found = await findQuestion(runtime, opening.target);
  if ('notice' in found) return found;
  const { snapshot, question } = found;
  const objection = await screen(runtime, snapshot.request, question, {
    ...opening,
    value: answerOf(opening),
    args: {},
  });
  if (objection) return objection;
  const { form } = question;
  // A reason needs no schema, and a card for several steps has none.
  const input =
    opening.value === ACTIONS.reason
      ? zodShape(z.object())
      : (await findSkill(runtime.catalog.skills, form?.skill ?? '')?.load())?.body.input;
  const gone: Objection = { kind: 'closed', notice: 'That skill is no longer available.' };
  return form && input ? { ...found, form, input } : gone;
}

function readReason({ reason = '' }: Texts): { reason: string } | { errors: Texts } {
  if (reason.length <= MAX_REASON_LENGTH) return { reason: reason.trim() };
  return { errors: { reason: `Use at most ${MAX_REASON_LENGTH} characters.` } };
}

function readArgs(
  { secrets }: Runtime,
  { form, input }: { form: { args: JsonObject }; input: Shape },
  values: Texts,
): { args: JsonObject } | { errors: Texts } {
  const declared = propertiesOf(input.schema);
  const shown = Object.keys(values).filter((name) => declared.has(name));
  // A field that was left alone keeps its value, which may have been shown masked.
  const changed = shown.filter((name) => values[name] !== textOf(secrets.mask(form.args[name] ?? null)));
  const kept = Object.entries(form.args).filter(([name]) => !changed.includes(name));
  const typed = changed.filter((name) => values[name]?.trim()).map((name) => [name, values[name]]);
  const args = JsonObject.parse(coerce(Object.fromEntries([...kept, ...typed]), input.schema));

  const checked = input.check(args);
  // A field that the dialog had no room for is asked for next.
  const problems = (checked.ok ? [] : checked.problems).filter(({ field }) => !field || shown.includes(field));
  const errors = problems.map(({ field, message }) => [
    field || shown[0],
    field && !Object.hasOwn(args, field) ? 'This is needed.' : message.replace(`${field}: `, ''),
  ]);
  return errors.length > 0 ? { errors: Object.fromEntries(errors.reverse()) } : { args };
}

/** Those that are asked for come first, then the required ones. */
export function fieldsOf(schema: JsonObject, args: JsonObject, asked: string[]): Field[] {
  const required = requiredOf(schema);
  const rank = ({ name }: Field) => (asked.includes(name) ? 0 : required.includes(name) ? 1 : 2);
  const fields = [...propertiesOf(schema)].map(([name, property]): Field => {
    const value = textOf(args[name] ?? null);
    const types = typesOf(property);
    const hints = [
      property.description,
      types.includes('array') && 'separated by commas',
      types.includes('object') && 'as JSON',
      property.default !== undefined && `default: ${textOf(property.default)}`,
    ];
    return {
      name,
      value,
      hint: hints.filter(Boolean).join('; '),
      required: required.includes(name) && property.default === undefined,
      options: optionsIn(property),
      multiline: PROSE.test(name) || value.includes('\n') || value.length > 80,
    };
  });
  return fields.sort((a, b) => rank(a) - rank(b));
}

function withDraft(fields: Field[], { drafts }: Question, user: string): Field[] {
  const [values, errors] = [drafts?.[user]?.values, drafts?.[user]?.errors].map(
    (each) => new Map(Object.entries(each ?? {})),
  );
  return fields.map((field) => ({
    ...field,
    value: values?.get(field.name) ?? field.value,
    error: errors?.get(field.name),
  }));
}

/** A value as `coerce` would read it back. */
function textOf(value: Json): string {
  if (Array.isArray(value) && value.every((item) => typeof item !== 'object' && !/[,;]/.test(`${item}`))) {
    return value.join(', ');
  }
  return Array.isArray(value) || isObject(value) ? JSON.stringify(value) : `${value ?? ''}`;
}
