import Papa from 'papaparse';
import type { Grid } from './header.ts';
import { parseNumber } from './numbers.ts';
import { invalid, type Row } from './sheet.ts';

/** In a tie the comma loses, since it is also a decimal mark. */
const DELIMITERS = ['\t', ';', '|', ','];
const SAMPLE_ROWS = 100;
const MAX_ROW_LENGTH = 1_000_000;

export async function readCsv(text: () => AsyncIterable<string>, name: string): Promise<Grid> {
  let start = '';
  for await (start of text()) break;
  const delimiter = delimiterOf(start);
  return { name, unit: 'line', notes: [], batches: () => rowsOf(text(), delimiter, name) };
}

/** The one that cuts the most lines into the same number of fields. Papa's own guess is misled by a title. */
function delimiterOf(start: string): string {
  const sample = (delimiter: string) =>
    Papa.parse<string[]>(start, { delimiter, newline: '\n', preview: SAMPLE_ROWS, skipEmptyLines: true }).data;
  const scores = DELIMITERS.map((delimiter) => {
    const widths = sample(delimiter).flatMap((row) => (row.length > 1 ? row.length : []));
    return Math.max(0, ...widths.map((width) => widths.filter((other) => other === width).length));
  });
  const best = DELIMITERS[scores.indexOf(Math.max(...scores))] ?? ',';
  // A single column of decimal commas: no line has a comma that is not inside a number.
  const isOneColumn = sample(best).every((row, at) => row.length === 1 || (at > 0 && parseNumber(row.join(best))));
  return isOneColumn ? ';' : best;
}

async function* rowsOf(text: AsyncIterable<string>, delimiter: string, name: string): AsyncGenerator<Row[]> {
  const parser = new Papa.Parser({ delimiter, newline: '\n' });
  const badQuote = (line: number) =>
    invalid(`Line ${line} of ${name} has a quotation mark that does not close its field; remove it, or double it.`);
  let rest = '';
  let line = 1;

  function parse(input: string, moreToCome: boolean): Row[] {
    const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(input, 0, moreToCome);
    const hasQuotes = input.includes('"');
    rest = input.slice(meta.cursor);
    return data.map((fields, at) => {
      if (errors[0]?.row === at) throw badQuote(line);
      const row = { line: line++, cells: fields.map((field) => field.trim()) };
      if (hasQuotes) for (const field of fields) if (field.includes('\n')) line += field.split('\n').length - 1;
      return row;
    });
  }

  for await (const piece of text) {
    yield parse(rest + piece, true);
    if (rest.length <= MAX_ROW_LENGTH) continue;
    throw rest.includes('"')
      ? badQuote(line)
      : invalid(`Line ${line} of ${name} is over the 1 MB that a row can have.`);
  }
  yield parse(rest, false);
}
