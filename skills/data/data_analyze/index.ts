import { Attachment, defineSkill, type Files, z } from 'skillbot';
import { aggregate } from './aggregate.ts';
import { describe } from './describe.ts';
import { Input } from './input.ts';
import { list } from './list.ts';
import { openSheet } from './open.ts';
import { type Analyser, type Scanned, scan } from './scan.ts';
import { invalid } from './sheet.ts';
import { headingOf, summaryOf, withCents } from './wording.ts';

const Output = z.object({
  heading: z.string(),
  columns: z.array(z.string()),
  rows: z.array(z.record(z.string(), z.union([z.string(), z.number(), z.null()]))),
  summary: z.string(),
  notes: z.array(z.string()),
  truncated: z.boolean(),
  chart: Attachment.optional(),
});

function analyserFor(input: Input): Analyser {
  if (input.aggregate || input.group_by || input.chart) return aggregate;
  return input.where ? list : describe;
}

export default defineSkill({
  input: Input,
  output: Output,
  async run(input, context) {
    if (input.chart && !input.group_by)
      throw invalid('A chart needs group_by, the column that names its bars or points.');
    const sheet = await openSheet(input, context);
    // An empty list of records has no columns to check the question against, and is no mistake.
    if (sheet.columns.length === 0) {
      const heading = `There are no rows in ${sheet.name}`;
      return { heading, columns: [], rows: [], summary: `${heading}.`, notes: [], truncated: false };
    }
    const analyser = analyserFor(input);
    const found = await scan(sheet, input, analyser);
    const { columns, rows, total } = found;
    const heading = headingOf(found, sheet.name, input.where);
    const summary = summaryOf(heading, found, total, analyser === aggregate ? withCents(rows) : undefined);
    const picture = await pictureOf(found, input, context.files);
    const cuts = [
      ...(total > rows.length ? [`these are the first ${rows.length} of ${total} rows`] : []),
      ...(picture && picture.drawn < total ? [`the chart shows the first ${picture.drawn} of ${total} groups`] : []),
    ];
    const data = {
      heading,
      columns,
      rows: rows.map((row) => Object.fromEntries(columns.map((column, at) => [column, row[at] ?? null]))),
      summary: [summary, ...found.notes].join('\n'),
      notes: [...found.notes, ...sheet.notes, ...(picture?.notes ?? [])],
      truncated: cuts.length > 0,
      chart: picture?.chart,
    };
    if (!data.truncated) return data;
    // Partial, so that nothing takes a sum of these rows for the whole.
    return { status: 'partial', data, error: `${cuts.join(', and ')}.` };
  },
  reply({ heading, columns, rows: records, summary, notes, chart }, input) {
    const rows = records.map((record) => columns.map((column) => record[column] ?? null));
    const isFigures = analyserFor(input) === aggregate;
    if (rows.length === 0 || (isFigures && columns.length === 1)) return [...summary.split('\n', 1), ...notes];
    const table = { columns, rows: isFigures ? withCents(rows) : rows };
    return [`${heading}:`, { table }, ...notes, ...(chart ? [{ file: chart }] : [])];
  },
});

async function pictureOf(
  { title, rows }: Scanned,
  { chart, where }: Input,
  files: Files,
): Promise<{ chart: Attachment; notes: string[]; drawn: number } | undefined> {
  if (!chart || rows.length === 0) return undefined;
  if (!rows.every((row) => Number.isFinite(Number(row.at(-1))))) throw invalid('A chart needs a column of numbers.');
  // Only now, since it brings a large native library.
  const { drawChart } = await import('./chart.ts');
  const { png, ...rest } = await drawChart(chart, where ? `${title} where ${where}` : title, withCents(rows));
  return { chart: await files.attach('chart.png', png), ...rest };
}
