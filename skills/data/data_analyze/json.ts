import { setImmediate as breathe } from 'node:timers/promises';
import { isSafeNumber, parse } from 'lossless-json';
import { distinctKeys, quoteMasks } from 'skillbot';
import { type Cell, invalid, MAX_COLUMNS, type Sheet } from './sheet.ts';

/** A document is parsed in one go, during which the bot does nothing else. */
const MAX_DOCUMENT_LENGTH = 5_000_000;
const BATCH_ROWS = 2000;

/** A number that would lose digits, such as a long id, stays text. Escapes may have hidden a secret from the reader. */
const parseJson = (text: string, mask?: (text: string) => string) =>
  parse(text, mask && ((_, value) => (typeof value === 'string' ? mask(value) : value)), (digits) =>
    isSafeNumber(digits) ? Number(digits) : digits,
  );

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** An array of records, or one record on each line. */
export async function readJson(
  pieces: AsyncIterable<string>,
  name: string,
  mask: (text: string) => string,
): Promise<Sheet> {
  let text = '';
  for await (const piece of pieces) text += piece;
  if (!text.trim()) throw invalid(`${name} is empty.`);
  const read = (part: string, linesAbove: number) => {
    try {
      if (part.length <= MAX_DOCUMENT_LENGTH)
        return parseJson(quoteMasks(part), part.includes('\\') ? mask : undefined);
    } catch (error) {
      const [, cause = 'it is nested too deeply', at] = /^\w+: (.*) at position (\d+)/s.exec(`${error}`) ?? [];
      const line = linesAbove + part.slice(0, Number(at)).split('\n').length;
      throw invalid(`Line ${line} of ${name} is not valid JSON (${cause}).`);
    }
    throw invalid(`${name} is over the ${MAX_DOCUMENT_LENGTH / 1e6} MB of a JSON array; save it as JSON lines or CSV.`);
  };
  if (!/^\s*\{[^\n]*\}[ \t]*(\n|$)/.test(text)) return sheetOfRecords(name, [read(text, 0)].flat());

  const records: unknown[] = [];
  let lines = 0;
  for (const [line] of text.matchAll(/[^\n]*\n?/g)) {
    if (line.trim()) records.push(read(line.trimEnd(), lines));
    if (++lines % BATCH_ROWS === 0) await breathe();
  }
  return sheetOfRecords(name, records);
}

export function sheetOfRecords(name: string, items: unknown[]): Sheet {
  const found = new Set<string>();
  const records = items.map((item, at) => {
    // One object around a list would pass for one record.
    const wraps =
      items.length === 1 && isRecord(item) && Object.values(item).some((v) => Array.isArray(v) && v.some(isRecord));
    if (!isRecord(item) || wraps) {
      throw invalid(
        `Item ${at + 1} of ${name} is not a flat record; give a list such as [{"team": "ops", "amount": 5}].`,
      );
    }
    for (const key of Object.keys(item)) found.add(key);
    if (found.size > MAX_COLUMNS) throw invalid(`${name} has more than the ${MAX_COLUMNS} columns that can be read.`);
    return item;
  });
  const keys = [...found];
  return {
    name,
    unit: 'record',
    columns: distinctKeys(keys),
    notes: [],
    async *batches() {
      for (let from = 0; from < records.length; from += BATCH_ROWS) {
        yield records.slice(from, from + BATCH_ROWS).map((record, at) => ({
          line: from + at + 1,
          cells: keys.map((key) => cellOf(Object.hasOwn(record, key) ? record[key] : null)),
        }));
        await breathe();
      }
    },
  };
}

function cellOf(value: unknown): Cell {
  if (typeof value === 'number') return value;
  return typeof value === 'string' ? value.trim() : value === null ? '' : JSON.stringify(value);
}
