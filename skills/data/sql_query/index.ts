import { defineSkill, request, SkillError, z } from 'skillbot';
import { choose, databasesOf } from './database.ts';
import { locate, namedIn, sourceOf } from './locate.ts';
import { Value } from './query.ts';
import { answerQuestion } from './question.ts';
import { Result, resultOf } from './result.ts';
import settings from './settings.ts';
import { QUALIFIER, statementIn } from './statement.ts';

export default defineSkill({
  settings,
  input: z.object({
    // The person's own words, so that no model writes SQL before it has seen the tables.
    query: request().max(20_000).describe('one SQL SELECT statement, or a question in words'),
    database: z.string().optional().describe('the name of the database, if the message gives one'),
    params: z.array(Value).max(100).default([]).describe('the values for $1, $2 and so on, if the query has them'),
  }),
  output: Result,
  // The database is chosen here, so that the operator's rules see it however it was named.
  async prepare({ query, database: wanted, params }, context) {
    const all = databasesOf(context);
    const statement = statementIn(query, query === context.text.trim());
    // A query that is wanted later must not run now.
    if (statement?.around.trim() && (await context.dates.find(statement.around)).period) {
      throw new SkillError(
        'invalid',
        'To run a query later, write the time and then !sql_query SELECT …. Else leave the time out.',
      );
    }
    const [qualifier] = QUALIFIER.exec(statement?.around ?? '') ?? [];
    if (qualifier)
      throw new SkillError(
        'invalid',
        `I run one statement as it is written, so put “${qualifier.trim()}” into the SQL.`,
      );
    const { name } = statement
      ? choose(all, wanted || namedIn(statement.around, all))
      : await locate(query, all, wanted);
    return { action: { query, database: name, params }, args: { database: name } };
  },
  async run({ query, database: name, params }, context) {
    const database = choose(databasesOf(context), name);
    const statement = statementIn(query, query === context.text.trim());
    if (!statement) return answerQuestion(query, await sourceOf(database), context);
    const { max_rows } = context.settings;
    return resultOf(await database.read(statement.sql, params, max_rows + 1), { database: database.name }, max_rows);
  },
  reply({ database, columns, rows, query, heading }) {
    const table = { columns, rows: rows.map((row) => columns.map((column) => row[column] ?? null)) };
    return [
      ...(heading ? [heading] : []),
      ...(query ? [`The model wrote this query for ${database}:`, { code: query }] : []),
      rows.length > 0 ? { table } : 'The query gave no rows.',
    ];
  },
});
