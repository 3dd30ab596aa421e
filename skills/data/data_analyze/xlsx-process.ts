import type { Cell } from './sheet.ts';

export interface Libraries {
  yauzl: typeof import('yauzl');
  fflate: typeof import('fflate');
  reader: typeof import('read-excel-file/node');
}

export interface Job {
  path: string;
  sheet: string | undefined;
  maxBytes: number;
  maxCells: number;
}

/** A line of the process's output: some rows, or the last word. */
export type Report =
  | { kind: 'rows'; from: number; rows: Cell[][] }
  | { kind: 'done'; sheet: string | undefined; sheets: string[] }
  | { kind: 'too large' | 'broken' };

/** Runs in a process of its own, which is given this function's text. It can use nothing else from any file. */
export async function convert(
  { yauzl, fflate, reader }: Libraries,
  job: Job,
  send: (report: Report) => void,
): Promise<Report> {
  // The reader takes #REF! and a formula that was never worked out for empty cells, which a sum would pass over.
  const withErrorsAsText = (xml: string) =>
    xml
      .replace(/(<(?:\w+:)?c\s[^<>]*\bt=["'])e(?=["'])/g, '$1str')
      .replace(
        /<c (r="\w+")(?![^<>]*t="str")[^<>]*>(?:<f[^<>]*\/>|<f[^<>]*>[^<]*<\/f>)(?:<v ?\/>|<v><\/v>)?<\/c>/g,
        '<c $1 t="str"><v>#NOT CALCULATED</v></c>',
      );
  // A label that is merged down several rows is each row's. A number is not, or a sum would count it again.
  const withMergesFilled = (xml: string) => {
    const merges = [...xml.matchAll(/<mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"/g)];
    const lastRows = new Map(merges.map(([, column, from, to]) => [`${column}${from}`, Number(to)]));
    const labels = new Map<string, { until: number; rest: string }>();
    const fill = (_: string, opening: string, row: string, content: string) => {
      const cells = new Map<string, string>();
      for (const [, column = '', rest = ''] of content.matchAll(/<c r="([A-Z]+)\d+"([^<>]*\/>|.*?<\/c>)/gs))
        cells.set(column, rest);
      const open = [...labels].filter(([, { until }]) => until >= Number(row));
      for (const [column, rest] of cells) {
        const until = lastRows.get(column + row);
        if (until && /^[^<>]*t="(?:s|str|inlineStr)"/.test(rest)) labels.set(column, { until, rest });
      }
      // A row of cells that are written in another way is left alone.
      if (open.length === 0 || cells.size !== content.split(/<c[ >]/).length - 1) return `${opening}${content}</row>`;
      for (const [column, { rest }] of open) cells.set(column, rest);
      const inOrder = [...cells].sort(([a], [b]) => a.length - b.length || (a < b ? -1 : 1));
      return `${opening}${inOrder.map(([column, rest]) => `<c r="${column}${row}"${rest}`).join('')}</row>`;
    };
    return merges.length === 0 ? xml : xml.replace(/(<row r="(\d+)"[^<>]*(?<!\/)>)(.*?)<\/row>/gs, fill);
  };
  const cellOf = (value: unknown): Cell => {
    // A spreadsheet shows 15 digits, and what lies beyond is the noise of binary fractions.
    if (typeof value === 'number') return Number.isInteger(value) ? value : Number(value.toPrecision(15));
    if (!(value instanceof Date)) return `${value ?? ''}`;
    const time = new Date(Math.round(value.getTime() / 1000) * 1000).toISOString().slice(0, 19).replace('T', ' ');
    return time.replace(/^1899-12-30 | 00:00:00$/, '');
  };

  try {
    // The reader unpacks without a limit. yauzl holds each part to its stated size, and only those parts are passed on.
    const zip = await yauzl.openPromise(job.path);
    const parts: Record<string, Uint8Array> = {};
    let bytes = 0;
    for await (const entry of zip.eachEntry()) {
      if (!/\.(xml|rels)$/.test(entry.fileName)) continue;
      bytes += entry.uncompressedSize;
      if (bytes > job.maxBytes) return { kind: 'too large' };
      const part = Buffer.concat(await (await zip.openReadStreamPromise(entry)).toArray());
      parts[entry.fileName] = Buffer.from(withMergesFilled(withErrorsAsText(part.toString())));
    }
    const all = await reader.default(Buffer.from(fflate.zipSync(parts, { level: 0 })));
    const used = all.filter(({ data }) => data.some((row) => row.some((cell) => cell !== null)));
    const { sheet, data = [] } =
      used.find((each) => !job.sheet || each.sheet.toLowerCase() === job.sheet.toLowerCase()) ?? {};
    if (data.length * (data[0]?.length ?? 0) > job.maxCells) return { kind: 'too large' };
    for (let from = 0; from < data.length; from += 1000) {
      send({ kind: 'rows', from, rows: data.slice(from, from + 1000).map((row) => row.map(cellOf)) });
    }
    return { kind: 'done', sheet, sheets: used.map((each) => each.sheet) };
  } catch {
    return { kind: 'broken' };
  }
}
