import { pastedFile } from '../base/content.ts';
import type { JsonObject } from '../base/json.ts';
import { is, tokensOf } from '../base/language/lexicon.ts';
import { pastedTableIn } from '../base/language/tokens.ts';
import { fileArguments, propertiesOf, type Shape, takesFiles, typesOf } from '../base/shape.ts';
import { attachmentsOf } from '../request/record.ts';
import { contextOf } from './context.ts';
import type { ConversationStep } from './deps.ts';

const fileFieldOf = (schema: JsonObject) => [...propertiesOf(schema)].find(([, field]) => takesFiles(field)) ?? [];

/** Fills the first argument that takes files, if it is not given. Among several attachments, none is guessed. */
export function withAttachments({ request }: ConversationStep, schema: JsonObject, args: JsonObject): JsonObject {
  const names = [...new Set(attachmentsOf(request).map(({ name }) => name))];
  const [name, field] = fileFieldOf(schema);
  if (!name || !field || names.length === 0 || Object.hasOwn(args, name)) return args;
  if (typesOf(field).includes('array')) return { ...args, [name]: names };
  return names.length === 1 ? { ...args, [name]: names.join() } : args;
}

/** Adds to the request the files of its thread that the arguments name, or the latest if they need one. */
export async function borrowFiles(step: ConversationStep, { schema, check }: Shape, args: JsonObject): Promise<void> {
  const { deps, request, text } = step;
  const [name, field] = fileFieldOf(schema);
  const own = attachmentsOf(request);
  if (!name || !field || request.borrowed || request.input.kind !== 'words') return;
  const named = fileArguments(schema, args).filter((file) => !own.some((each) => each.name === file));
  const checked = check(args);
  const isMeant = Object.keys(args).length === 0 && tokensOf(text).some((token) => is(token, 'reference'));
  const isLacking = !checked.ok && checked.problems.some((problem) => problem.field === name);
  const needsOne = own.length === 0 && !(name in args) && !typesOf(field).includes('array') && (isLacking || isMeant);
  const table = needsOne && pastedTableIn(text);
  if (table) return step.set({ borrowed: [pastedFile(`table.${table.includes('\t') ? 'tsv' : 'csv'}`, table)] });
  if (!needsOne && named.length === 0) return;

  const files = await contextOf(deps, request).files();
  const borrowed = needsOne
    ? files.slice(0, 1)
    : named.flatMap((file) => files.find((each) => each.name === file) ?? []);
  const note = `From the thread: ${borrowed.map((file) => file.name).join(', ')}.`;
  if (borrowed.length > 0) step.set({ borrowed, notes: [...(request.notes ?? []), note] });
}
