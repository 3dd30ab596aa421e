import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { digest, isObject, type Json, JsonObject } from '../base/json.ts';
import { coerce, optionsIn, propertiesOf, requiredOf, type Shape, typesOf, zodShape } from '../base/shape.ts';
import type { Button, Dialog, Field, Origin } from '../base/surface.ts';
import { openQuestions } from '../engine/record.ts';
import { answer, EDIT, findQuestion, type Objection, objectionIfGiven, type Verdict } from '../gate/answer.ts';
import { jsonHintFor } from '../model/strict-schema.ts';
import { ACTIONS } from '../posts/buttons.ts';
import type { Question, Texts, Vote } from '../request/record.ts';
import { findSkill } from '../skill/skill.ts';
import type { ConversationDeps } from './deps.ts';

const MAX_REASON_LENGTH = 200;
const POLL_MS = 30;
const PROSE = /^(body|text|message|content|code|query|sql|prompt|notes?|description)$/;

interface Opening extends Pick<Button, 'target' | 'value'>, Pick<Vote, 'user' | 'source'> {}

/** The dialog behind a button, generated from the skill's schema. */
export async function openDialog(deps: ConversationDeps, opening: Opening): Promise<Dialog | Objection> {
  const found = await lookUp(deps, opening);
  if ('notice' in found) return found;
  const { question, form, input } = found;
  const title = question.title ?? form.skill;
  const opener = { target: opening.target, value: opening.value };
  if (opener.value === ACTIONS.reason) {
    const hint = `For the person who asked, in up to ${MAX_REASON_LENGTH} characters`;
    const reason = { name: 'reason', hint, required: true, options: [], multiline: false, value: '' };
    return { opener, title, submit: 'Deny', fields: withDraft([reason], question, opening.user) };
  }
  const fields = fieldsOf(input.schema, deps.secrets.mask(form.args), question.options);
  const submit = opener.value === ACTIONS.edit ? 'Save' : 'Submit';
  return { opener, title, submit, fields: withDraft(fields, question, opening.user) };
}

/** The dialog for a request that lacks arguments, if it gets that far in time. Its post is there otherwise. */
export async function formDialogOf(
  deps: ConversationDeps,
  { id, user }: Origin,
  withinMs: number,
): Promise<Dialog | undefined> {
  for (const deadline = performance.now() + withinMs; performance.now() < deadline; await sleep(POLL_MS)) {
    const request = await deps.requests.byId(id).catch(() => undefined);
    if (!request || request.args || request.outcome) return undefined;
    const [form] = openQuestions(request);
    const opened = form && (await openDialog(deps, { target: form.id, value: ACTIONS.fill, user }));
    if (opened) return 'notice' in opened ? undefined : opened;
  }
  return undefined;
}

/** Submits the fields that were shown. Rejected values are kept for the next try. */
export async function submitDialog(
  deps: ConversationDeps,
  opening: Opening,
  values: Texts,
): Promise<Verdict | { errors: Texts }> {
  const found = await lookUp(deps, opening);
  if ('notice' in found) return found;
  const { target, user, source } = opening;
  const entered = opening.value === ACTIONS.reason ? readReason(values) : readArgs(deps, found, values);
  if ('args' in entered && opening.value === ACTIONS.edit && digest(entered.args) === digest(found.form.args)) {
    return { kind: 'invalid', notice: 'Nothing was changed, so the card stands.' };
  }
  if (!('errors' in entered)) return answer(deps, target, { user, source, value: answerOf(opening), ...entered });
  await deps.requests.update(found.stored, ({ questions }) => {
    const question = questions.find(({ id, state }) => id === target && state === 'open');
    if (question) question.drafts = { ...question.drafts, [user]: { values, errors: entered.errors } };
  });
  return entered;
}

const answerOf = ({ value }: Opening) => (value === ACTIONS.reason ? 'deny' : value === ACTIONS.edit ? EDIT : value);

async function lookUp(deps: ConversationDeps, opening: Opening) {
  const found = await findQuestion(deps, opening.target);
  if ('notice' in found) return found;
  const { stored, question } = found;
  const objection = await objectionIfGiven(deps, stored.request, question, {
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
      : await findSkill(deps.config.catalog.skills, form?.skill ?? '')?.input();
  const gone: Objection = { kind: 'closed', notice: 'That skill is no longer available.' };
  return form && input ? { ...found, form, input } : gone;
}

function readReason({ reason = '' }: Texts): { reason: string } | { errors: Texts } {
  if (reason.length <= MAX_REASON_LENGTH) return { reason: reason.trim() };
  return { errors: { reason: `Use at most ${MAX_REASON_LENGTH} characters.` } };
}

function readArgs(
  { secrets }: ConversationDeps,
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
    const hints = [
      property.description,
      jsonHintFor(property) ?? (typesOf(property).includes('array') && 'separated by commas'),
      property.default != null && `default: ${textOf(property.default)}`,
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
