import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { DateTime } from 'luxon';
import { defineSkill, fold, type ListedFile, readDocuments, type SkillContext, SkillError, z } from 'skillbot';
import { wordsOf } from './words.ts';

const DEFAULT_LIMIT = 20;
const [TABLE, DOCUMENT] = [/\b(csv|tsv|xlsx?|ods)$/, /\b(md|txt|pdf|docx?|odt)$/];
/** "The budget sheet" is budget.xlsx. */
const KINDS = new Map(Object.entries({ sheet: TABLE, spreadsheet: TABLE, doc: DOCUMENT, document: DOCUMENT }));

export default defineSkill({
  input: z.object({
    query: z.string().trim().min(1).max(200).describe('only the words that the file’s name or text must have'),
    inside: z.boolean().optional().describe('true to look for the words inside the files, and not in their names'),
    limit: z.int().min(1).max(500).optional().describe('how many files to list, if the message says'),
  }),
  output: z.object({
    files: z.array(z.object({ path: z.string(), modified: z.string(), bytes: z.int() })),
    total: z.int(),
    truncated: z.boolean(),
    time_zone: z.string(),
    unreadable: z.int().optional(),
  }),
  async run({ query, inside, limit: asked }, context) {
    const limit = asked ?? DEFAULT_LIMIT;
    const words = wordsOf(query);
    if (words.length === 0) throw new SkillError('invalid', 'Give at least one word of the file’s name.');
    const matches: { path: string; at: number; bytes: number }[] = [];
    const { files, unreadable } = await (inside ? byText : byName)(words, context);
    for (const { path, name } of files) {
      // A log may have been rotated away since it was listed.
      const found = await stat(path).catch(() => undefined);
      if (found) matches.push({ path: name, at: found.mtimeMs, bytes: found.size });
    }
    matches.sort((a, b) => b.at - a.at || (a.path < b.path ? -1 : 1));

    const zone = await context.timeZone();
    const local = (at: number) => DateTime.fromMillis(at, { zone, locale: 'en' }).toFormat("yyyy-MM-dd'T'HH:mm:ssZZ");
    const data = {
      files: matches.slice(0, limit).map(({ path, at, bytes }) => ({ path, modified: local(at), bytes })),
      total: matches.length,
      truncated: matches.length > limit,
      time_zone: zone,
      ...(unreadable && { unreadable }),
    };
    return data.truncated && !asked ? { status: 'partial', data, error: `more than ${limit} files match.` } : data;
  },
  reply({ files, total, truncated, time_zone, unreadable }, { query, inside }) {
    const skipped = unreadable
      ? [`I did not search ${unreadable} of the files, which are too large, locked or not text.`]
      : [];
    if (total === 0) return [`No file has "${query}" in its ${inside ? 'text' : 'name'}.`, ...skipped];
    const rows = files.map(({ path, modified, bytes }) => [path, modified.slice(0, 16).replace('T', ' '), bytes]);
    return [
      { table: { columns: ['File', `Changed (${time_zone})`, 'Bytes'], rows } },
      truncated ? `That is only the newest ${files.length} of ${total} files. Add a word, or raise limit.` : '',
      ...skipped,
    ];
  },
});

interface Matches {
  files: ListedFile[];
  unreadable?: number;
}

async function byName(words: string[], context: SkillContext): Promise<Matches> {
  const files: ListedFile[] = [];
  for await (const file of context.files.list()) {
    context.signal.throwIfAborted();
    const folded = fold(basename(file.path));
    if (words.every((word) => folded.includes(word) || KINDS.get(word)?.test(folded))) files.push(file);
  }
  return { files };
}

async function byText(words: string[], context: SkillContext): Promise<Matches> {
  const listed: ListedFile[] = [];
  for await (const file of context.files.list()) listed.push(file);
  const files: ListedFile[] = [];
  let [done, unreadable] = [0, 0];
  for await (const { file, pages } of readDocuments(listed, context)) {
    context.progress(`Searching documents: ${++done} of ${listed.length}`);
    if (!pages) unreadable++;
    const folded = fold(pages?.join('\n') ?? '');
    if (words.every((word) => folded.includes(word))) files.push(file);
  }
  return { files, unreadable };
}
