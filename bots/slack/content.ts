import Papa from 'papaparse';
import { z } from 'zod';
import type { Attachment } from '../../core/base/content.ts';
import { pastedFile } from '../../core/base/content.ts';
import { isObject, Json } from '../../core/base/json.ts';

const File = z.object({
  id: z.string(),
  name: z.string().nullish(),
  size: z.number().default(0),
  url_private_download: z.string().optional(),
});

/** A forwarded message, pasted cells, a monitor's alert or the preview of a link. */
const Enclosure = z.object({
  is_share: z.boolean().optional(),
  pretext: z.string().optional(),
  title: z.string().optional(),
  text: z.string().optional(),
  fields: z.array(z.object({ title: z.string().optional(), value: z.string().optional() })).optional(),
  files: z.array(File).optional(),
  blocks: z.array(Json).optional(),
});

/** All that a message can hold. An enclosure of an unknown form is no reason to lose the rest. */
export const Content = z.object({
  text: z.string().default(''),
  files: z.array(File).optional(),
  attachments: z.array(Enclosure.catch({})).optional(),
});
export type Content = z.infer<typeof Content>;

const Table = z.object({ type: z.literal('table'), rows: z.array(z.array(Json)) });

/** The words inside blocks, however deep. */
export function wordsIn(node: Json | undefined): string[] {
  if (Array.isArray(node)) return node.flatMap(wordsIn);
  if (!isObject(node)) return [];
  const own = node.text ?? node.url ?? node.value;
  return typeof own === 'string' || typeof own === 'number' ? [`${own}`] : Object.values(node).flatMap(wordsIn);
}

/** Its own files, those that were forwarded with it, and pasted tables as CSV. */
export function filesIn({ files = [], attachments = [] }: Content): Attachment[] {
  const all = [...files, ...attachments.flatMap((each) => (each.is_share && each.files) || [])];
  const tables = attachments.flatMap(({ blocks = [] }) => blocks.flatMap((block) => Table.safeParse(block).data ?? []));
  return [
    ...all.map(({ id, name, size, url_private_download: url }) => ({
      name: name ?? id,
      size,
      source: url ? `${id} ${url}` : id,
    })),
    ...tables.map(({ rows }, at) =>
      pastedFile(
        `table${at > 0 ? at + 1 : ''}.csv`,
        Papa.unparse(rows.map((row) => row.map((cell) => wordsIn(cell).join('')))),
      ),
    ),
  ];
}

/** The text of what was forwarded with it, or with `isAlert` of all that it encloses. */
export function enclosedIn({ attachments = [] }: Content, isAlert = false): string {
  return attachments
    .filter(({ is_share }) => is_share || isAlert)
    .flatMap(({ pretext, title, text, fields = [], blocks }) => [
      pretext,
      title,
      text,
      ...fields.map((field) => `${field.title}: ${field.value}`),
      ...(text ? [] : wordsIn(blocks)),
    ])
    .filter(Boolean)
    .join('\n');
}
