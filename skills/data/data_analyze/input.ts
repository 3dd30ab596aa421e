import { file, z } from 'skillbot';

const AGGREGATES = {
  total: 'sum',
  'add up': 'sum',
  average: 'mean',
  avg: 'mean',
  minimum: 'min',
  lowest: 'min',
  smallest: 'min',
  maximum: 'max',
  highest: 'max',
  biggest: 'max',
  largest: 'max',
  'how many': 'count',
};
const CHARTS = { plot: 'bar', chart: 'bar' };
/** A chain or a program may use the same words as a person. */
const SYNONYMS = new Map(Object.entries({ ...AGGREGATES, ...CHARTS }));
const usualWord = (word: unknown) =>
  typeof word === 'string' ? (SYNONYMS.get(word.toLowerCase()) ?? word.toLowerCase()) : word;

const Words = z.string().trim().min(1).max(500);
const Aggregate = z.enum(['count', 'sum', 'mean', 'min', 'max']);
export type Aggregate = z.infer<typeof Aggregate>;

export const Input = z
  .object({
    path: file().optional().describe('the CSV, TSV, xlsx or JSON file'),
    aggregate: z
      .preprocess(usualWord, Aggregate.meta({ aliases: AGGREGATES }))
      .optional()
      .describe('what to work out; none describes the file'),
    column: Words.optional().describe('the column to work it out from'),
    group_by: Words.optional().describe('the column to group by, or several with commas between'),
    where: Words.optional().describe('which rows to use, such as: team = ops and amount > 100'),
    chart: z
      .preprocess(usualWord, z.enum(['bar', 'line']))
      .optional()
      .describe('only if a chart is asked for'),
    sheet: Words.optional().describe('the sheet of an xlsx file, if the message names one'),
    rows: z
      .array(z.record(z.string(), z.unknown()))
      .optional()
      .describe('records from an earlier step, in place of path'),
    decimal: z.enum(['point', 'comma']).optional().describe('the decimal mark, only if the message says'),
    totals: z.enum(['skip', 'keep']).optional().describe('what to do with totals rows, only if the message says'),
    header_line: z
      .union([
        z.int().min(0).max(1000),
        z.string().regex(/^(?:\d{1,3}|1000)(?:-\d{1,3})?$/, 'give a line, or lines such as 1-2'),
      ])
      .optional()
      .describe('the line with the column names, or lines such as 1-2, only if the message says'),
    encoding: Words.optional().describe('such as windows-1252, only if the message says'),
  })
  .refine(({ path, rows }) => path || rows, { path: ['path'], message: 'name a file, or attach one' });
export type Input = z.infer<typeof Input>;
