import { SkillError } from 'skillbot';
import { definitionsOf } from './catalog.ts';
import type { Context } from './database.ts';
import type { Source } from './locate.ts';
import { tablesFor } from './relevance.ts';
import { type Outcome, resultOf } from './result.ts';
import type { Definition } from './schema.ts';
import { asksForStructure, describe } from './structure.ts';
import { translate } from './translate.ts';

const MAX_SUGGESTED = { tables: 3, columns: 15 };

/** Answers words that are no SQL: from the catalog if they ask about it, else by a query that the model writes. */
export async function answerQuestion(question: string, source: Source, context: Context): Promise<Outcome> {
  const { database, tables } = source;
  const { max_rows } = context.settings;
  const structure = asksForStructure(question, source);
  if (structure === 'sure' || tables.length === 0) return describe(question, source, max_rows);

  const relevant = await definitionsOf(database, await tablesFor(question, tables, context.encode));
  const translation = await translate(question, database, relevant, context);
  if (translation.kind === 'rows') {
    return resultOf(translation.table, { database: database.name, query: translation.query }, max_rows);
  }
  if (translation.kind === 'structure' || structure === 'likely') return describe(question, source, max_rows);
  const suggested = relevant.slice(0, MAX_SUGGESTED.tables).map(summary).join('; ');
  throw new SkillError(
    'invalid',
    `That needs a SELECT statement, or a model to write one. ${translation.cause} In ${database.name}, these tables seem to matter: ${suggested}.`,
  );
}

function summary({ name, columns }: Definition): string {
  const names = columns.slice(0, MAX_SUGGESTED.columns).map((column) => column.name);
  return `${name} (${names.join(', ')}${columns.length > names.length ? ', …' : ''})`;
}
