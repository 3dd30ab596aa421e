import { distinctKeys, type SkillResult, type Table, z } from 'skillbot';
import { Value } from './query.ts';

export const Result = z.object({
  database: z.string(),
  columns: z.array(z.string()),
  rows: z.array(z.record(z.string(), Value)),
  truncated: z.boolean(),
  /** Only if a model wrote it. */
  query: z.string().optional(),
  /** Only if the rows describe the database. */
  heading: z.string().optional(),
});
export type Result = z.infer<typeof Result>;
export type Outcome = Result | SkillResult<Result>;

/** `more` says what there is past `maxRows`. */
export function resultOf(
  table: Table,
  about: Pick<Result, 'database' | 'query' | 'heading'>,
  maxRows: number,
  more = 'the query has more',
): Outcome {
  const columns = distinctKeys(table.columns);
  const rows = table.rows
    .slice(0, maxRows)
    .map((row) => Object.fromEntries(columns.map((column, at) => [column, row[at] ?? null])));
  const data = { ...about, columns, rows, truncated: table.rows.length > rows.length };
  if (!data.truncated) return data;
  // Partial, so that nothing takes a sum of these rows for the whole.
  return { status: 'partial', data, error: `these are the first ${rows.length} rows, and ${more}.` };
}
