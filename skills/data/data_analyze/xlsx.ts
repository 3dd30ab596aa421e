import { createRequire } from 'node:module';
import { setImmediate as breathe } from 'node:timers/promises';
import { librariesOf, quoteMasks, type SkillContext, SkillError } from 'skillbot';
import type { Grid } from './header.ts';
import { invalid, quoted, type Row } from './sheet.ts';
import { convert, type Job, type Report } from './xlsx-process.ts';

const MAX_UNPACKED_MB = 50;
const MAX_CELLS = 2_000_000;
const HEAP_MB = 256;
const MAX_OUTPUT_BYTES = 64_000_000;

const PROGRAM = `
  const [job, yauzl, fflate, reader] = process.argv.slice(1);
  const send = (report) => process.stdout.write(JSON.stringify(report) + '\\n');
  const libraries = { yauzl: require(yauzl), fflate: require(fflate), reader: { default: require(reader) } };
  (${convert})(libraries, JSON.parse(job), send).then(send);`;

/** In a process of its own: the reader fills in every empty cell, so a tiny file can ask for all the memory there is. */
export async function readXlsx(
  path: string,
  name: string,
  sheet: string | undefined,
  { exec }: SkillContext,
): Promise<Grid> {
  const job: Job = { path, sheet, maxBytes: MAX_UNPACKED_MB * 1e6, maxCells: MAX_CELLS };
  const libraries = ['yauzl', 'fflate', 'read-excel-file/node'].map((id) => createRequire(import.meta.url).resolve(id));
  const argv = [`--max-old-space-size=${HEAP_MB}`, '-e', PROGRAM, JSON.stringify(job), ...libraries];
  const options = { env: { TZ: 'UTC' }, read: librariesOf(libraries), maxOutputBytes: MAX_OUTPUT_BYTES };
  // A process that runs out of memory is ended by a signal.
  const { stdout } = await exec([process.execPath, ...argv], options).catch((error) =>
    error instanceof SkillError && error.kind === 'unknown' ? { stdout: '' } : Promise.reject(error),
  );

  const batches: Row[][] = [];
  for (const [line] of stdout.matchAll(/[^\n]*\n/g)) {
    const report: Report = JSON.parse(quoteMasks(await breathe(line)));
    if (report.kind === 'rows') batches.push(report.rows.map((cells, at) => ({ line: report.from + at + 1, cells })));
    if (report.kind === 'broken') {
      throw invalid(`${name} is damaged, has a password or is not an xlsx file; save it again as xlsx or CSV.`);
    }
    if (report.kind !== 'done') continue;
    const others = report.sheets.filter((each) => each !== report.sheet).join(', ');
    if (!report.sheet && !(sheet && others)) throw invalid(`${name} is empty.`);
    if (!report.sheet) throw invalid(`${name} has no data in a sheet ${quoted(sheet ?? '')}; choose from ${others}.`);
    return {
      name: others ? `${name} (sheet ${report.sheet})` : name,
      unit: 'row',
      notes: others && !sheet ? [`Add sheet=NAME for another sheet: ${others}.`] : [],
      async *batches() {
        for (const batch of batches) yield await breathe(batch);
      },
    };
  }
  const limits = `${MAX_UNPACKED_MB} MB or ${MAX_CELLS / 1e6} million cells`;
  throw new SkillError('refused', `${name} unpacks to more than ${limits}; save the sheet as CSV.`);
}
