import { SkillError, z } from 'skillbot';

export const MAX_RESULT_BYTES = 4_000_000;
const MAX_NAMED_TABLES = 60;

export const Value = z.union([z.string(), z.number(), z.boolean(), z.null()]);
export type Value = z.infer<typeof Value>;

/** What either engine is asked to do. */
export interface Query {
  sql: string;
  params: Value[];
  /** It stops once it has this many. */
  rows: number;
  timeoutMs: number;
  signal: AbortSignal;
}

export const onlyReads = (cause: string) => new SkillError('refused', `This skill only reads: ${cause}.`);

export const oneStatement = () => new SkillError('refused', 'Send one statement at a time.');

export const tooSlow = ({ timeoutMs }: Query) =>
  new SkillError('timeout', `The query was ended after ${timeoutMs / 1000} s.`);

export const tooLarge = () =>
  new SkillError('invalid', `The result is over ${MAX_RESULT_BYTES / 1e6} MB, so select fewer rows or columns.`);

export function unknownTable(cause: string, tables: string[]): SkillError {
  const more = tables.length > MAX_NAMED_TABLES ? ` and ${tables.length - MAX_NAMED_TABLES} more` : '';
  const list = `the tables are ${tables.slice(0, MAX_NAMED_TABLES).join(', ')}${more}`;
  return new SkillError('not_found', `${cause}; ${tables.length > 0 ? list : 'there are no tables to read'}.`);
}
