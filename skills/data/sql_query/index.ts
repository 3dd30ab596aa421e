import { isAbsolute, normalize } from 'node:path';
import { defineSkill, SkillError, z } from 'skillbot';
import { queryPostgres } from './postgres.ts';
import { onlyReads, Value } from './query.ts';
import settings, { isPostgres } from './settings.ts';
import { querySqlite } from './sqlite.ts';

const FIRST_WORD = /^(?:[\s(]|--[^\n]*(?:\n|$)|\/\*(?:(?!\*\/).)*\*\/)*(\w*)/s;

export default defineSkill({
  settings,
  input: z.object({
    query: z.string().trim().min(1).max(20_000).describe('one SQL SELECT statement'),
    database: z.string().optional().describe('the name of the database, if the message gives one'),
    params: z.array(Value).max(100).default([]).describe('the values for $1, $2 and so on, if the query has them'),
  }),
  output: z.object({
    database: z.string(),
    columns: z.array(z.string()),
    rows: z.array(z.record(z.string(), Value)),
    truncated: z.boolean(),
  }),
  async run({ query: sql, database: wanted, params }, { settings, files, signal, exec }) {
    const [database, place] = choose(settings.databases, wanted);
    // This gives a plain answer early. What prevents a write is the database.
    if (!/^(select|with|values|table)$/i.test(FIRST_WORD.exec(sql)?.[1] ?? '')) {
      throw onlyReads('a query begins with SELECT, WITH or VALUES');
    }
    if (sql.includes('\0')) throw new SkillError('invalid', 'A query cannot hold a NUL character.');
    const query = { sql, params, rows: settings.max_rows + 1, timeoutMs: settings.max_seconds * 1000, signal };
    // With ./ in front, an attachment of the same name cannot stand in for the database.
    const table = isPostgres(place)
      ? await queryPostgres(place, query, settings.allow_privileged_role)
      : await querySqlite(await files.resolve(isAbsolute(place) ? place : `./${normalize(place)}`), query, exec);

    const columns = distinct(table.columns);
    const rows = table.rows
      .slice(0, settings.max_rows)
      .map((row) => Object.fromEntries(columns.map((column, at) => [column, row[at] ?? null])));
    const data = { database, columns, rows, truncated: table.rows.length > rows.length };
    if (!data.truncated) return data;
    // Partial, so that nothing takes a sum of these rows for the whole.
    return { status: 'partial', data, error: `these are the first ${rows.length} rows, and the query has more.` };
  },
  reply({ columns, rows }) {
    if (rows.length === 0) return 'The query gave no rows.';
    return { table: { columns, rows: rows.map((row) => columns.map((column) => row[column] ?? null)) } };
  },
});

function choose(databases: Record<string, string>, wanted: string | undefined): [name: string, place: string] {
  const all = Object.entries(databases);
  const fitting = all.filter(([name]) => !wanted || name.toLowerCase() === wanted.toLowerCase());
  const found = fitting.length === 1 ? fitting[0] : fitting.find(([name]) => name === wanted);
  if (found) return found;
  const choices = all.map(([name]) => `database=${name}`).join(' or ');
  throw new SkillError(
    'invalid',
    `${wanted ? `There is no database ${wanted}` : 'Say which database'}: add ${choices}.`,
  );
}

/** A record has each key once, so the second `id` becomes `id_2`. */
function distinct(names: string[]): string[] {
  const used = new Set(['__proto__']);
  return names.map((name) => {
    let key = name;
    for (let n = 2; used.has(key) || (key !== name && names.includes(key)); n++) key = `${name}_${n}`;
    used.add(key);
    return key;
  });
}
