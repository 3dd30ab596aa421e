import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { DateTime } from 'luxon';
import { defineSkill, SkillError, z } from 'skillbot';
import { fold, wordsOf } from './words.ts';

const DEFAULT_LIMIT = 20;
const [TABLE, DOCUMENT] = [/\b(csv|tsv|xlsx?|ods)$/, /\b(md|txt|pdf|docx?|odt)$/];
/** "The budget sheet" is budget.xlsx. */
const KINDS = new Map(Object.entries({ sheet: TABLE, spreadsheet: TABLE, doc: DOCUMENT, document: DOCUMENT }));

export default defineSkill({
  input: z.object({
    query: z.string().trim().min(1).max(200).describe('only the words that the file’s name must have'),
    limit: z.int().min(1).max(500).optional().describe('how many files to list, if the message says'),
  }),
  output: z.object({
    files: z.array(z.object({ path: z.string(), modified: z.string(), bytes: z.int() })),
    total: z.int(),
    truncated: z.boolean(),
    time_zone: z.string(),
  }),
  async run({ query, limit: asked }, { files, signal, timeZone }) {
    const limit = asked ?? DEFAULT_LIMIT;
    const words = wordsOf(query);
    if (words.length === 0) throw new SkillError('invalid', 'Give at least one word of the file’s name.');
    const matches: { path: string; at: number; bytes: number }[] = [];
    for await (const { path, name } of files.list()) {
      signal.throwIfAborted();
      const folded = fold(basename(path));
      if (!words.every((word) => folded.includes(word) || KINDS.get(word)?.test(folded))) continue;
      // A log may have been rotated away since it was listed.
      const found = await stat(path).catch(() => undefined);
      if (found) matches.push({ path: name, at: found.mtimeMs, bytes: found.size });
    }
    matches.sort((a, b) => b.at - a.at || (a.path < b.path ? -1 : 1));

    const zone = await timeZone();
    const local = (at: number) => DateTime.fromMillis(at, { zone, locale: 'en' }).toFormat("yyyy-MM-dd'T'HH:mm:ssZZ");
    const data = {
      files: matches.slice(0, limit).map(({ path, at, bytes }) => ({ path, modified: local(at), bytes })),
      total: matches.length,
      truncated: matches.length > limit,
      time_zone: zone,
    };
    return data.truncated && !asked ? { status: 'partial', data, error: `more than ${limit} files match.` } : data;
  },
  reply({ files, total, truncated, time_zone }, { query }) {
    if (total === 0) return `No file has "${query}" in its name.`;
    const rows = files.map(({ path, modified, bytes }) => [path, modified.slice(0, 16).replace('T', ' '), bytes]);
    return [
      { table: { columns: ['File', `Changed (${time_zone})`, 'Bytes'], rows } },
      truncated ? `That is only the newest ${files.length} of ${total} files. Add a word, or raise limit.` : '',
    ];
  },
});
