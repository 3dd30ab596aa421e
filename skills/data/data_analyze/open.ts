import { stat } from 'node:fs/promises';
import { basename, extname } from 'node:path';
import { type SkillContext, SkillError } from 'skillbot';
import { readCsv } from './csv.ts';
import { underHeader } from './header.ts';
import type { Input } from './input.ts';
import { readJson, sheetOfRecords } from './json.ts';
import { invalid, type Sheet } from './sheet.ts';
import { readText } from './text.ts';
import { readXlsx } from './xlsx.ts';

/** The formats, with the megabytes that each may have. Only CSV is never held whole. */
const MAX_MB = new Map(
  Object.entries({ '.csv': 200, '.tsv': 200, '.txt': 200, '.xlsx': 10, '.json': 20, '.jsonl': 20, '.ndjson': 20 }),
);

export async function openSheet(input: Input, context: SkillContext): Promise<Sheet> {
  const { files, mask } = context;
  // An attachment fills `path` unasked, so `rows` goes first.
  if (input.rows || !input.path) return sheetOfRecords('the data', input.rows ?? []);
  const name = basename(input.path);
  const path = await files.resolve(input.path);
  const format = extname(name).toLowerCase();
  const limit = MAX_MB.get(format);
  const found = await stat(path);
  if (!found.isFile() || !limit) throw invalid(`${name} is not a .csv, .tsv, .xlsx or .json file, so save it as one.`);
  if (found.size > limit * 1e6) throw new SkillError('refused', `${name} is over the ${limit} MB that can be read.`);

  if (format === '.xlsx') return underHeader(await readXlsx(path, name, input.sheet, context), input.header_line);
  const text = () => readText(files.read(path), name, input.encoding ?? 'utf-8');
  return format.includes('json')
    ? readJson(text(), name, mask)
    : underHeader(await readCsv(text, name), input.header_line);
}
