import { type Attachment, pastedFile } from '../base/content.ts';
import type { JsonObject } from '../base/json.ts';
import { is, tokensOf } from '../base/language/lexicon.ts';
import { pastedTableIn } from '../base/language/tokens.ts';
import { fileArguments, propertiesOf, type Shape, takesFiles, typesOf } from '../base/shape.ts';
import { attachmentsOf } from '../request/record.ts';
import { contextOf } from './context.ts';
import type { ConversationStep } from './deps.ts';

export const fileFieldOf = (schema: JsonObject) =>
  [...propertiesOf(schema)].find(([, field]) => takesFiles(field)) ?? [];

/** The first argument that takes files, filled with these. Among several attachments, none is guessed. */
export function filesAsArguments(schema: JsonObject, attachments: Attachment[]): JsonObject {
  const names = [...new Set(attachments.map(({ name }) => name))];
  const [name, field] = fileFieldOf(schema);
  if (!name || !field || names.length === 0) return {};
  if (typesOf(field).includes('array')) return { [name]: names };
  return names.length === 1 ? { [name]: names.join() } : {};
}

/** The arguments, with the request's attachments where no file is given. */
export function withAttachments({ request }: ConversationStep, schema: JsonObject, args: JsonObject): JsonObject {
  return { ...filesAsArguments(schema, attachmentsOf(request)), ...args };
}

/**
 * Adds to the request the files of its thread that the arguments name. With `mayChoose`, arguments that lack a file get
 * the table that was pasted, or else the thread's latest file if that came alone.
 */
export async function borrowFiles(
  step: ConversationStep,
  { schema, check }: Shape,
  args: JsonObject,
  mayChoose = false,
): Promise<void> {
  const { deps, request, text } = step;
  const [name, field] = fileFieldOf(schema);
  if (!name || !field || request.input.kind !== 'words') return;
  const own = attachmentsOf(request);
  const named = fileArguments(schema, args).filter((file) => !own.some((each) => each.name === file));
  const checked = check(args);
  const isMeant = Object.keys(args).length === 0 && tokensOf(text).some((token) => is(token, 'reference'));
  const isLacking = !checked.ok && checked.problems.some((problem) => problem.field === name);
  const needsOne =
    mayChoose && own.length === 0 && !(name in args) && !typesOf(field).includes('array') && (isLacking || isMeant);
  const table = needsOne && pastedTableIn(text);
  if (table) return step.set({ borrowed: [pastedFile(`table.${table.includes('\t') ? 'tsv' : 'csv'}`, table)] });
  if (!needsOne && named.length === 0) return;

  const posted = await contextOf(deps, request).files();
  const found = needsOne
    ? posted.slice(0, 1).flatMap((files) => (files.length === 1 ? files : []))
    : named.flatMap((file) => posted.flat().find((each) => each.name === file) ?? []);
  if (found.length === 0) return;
  const { borrowed = [], notes = [] } = step.request;
  const unsaid = found.map((file) => file.name).filter((file) => !notes.some((note) => note.includes(file)));
  step.set({
    borrowed: [...borrowed, ...found],
    notes: unsaid.length > 0 ? [...notes, `From the thread: ${unsaid.join(', ')}.`] : notes,
  });
}
