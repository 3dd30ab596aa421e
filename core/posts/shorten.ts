import { type Attachment, abridge, clip, type Grid, note, type Part, plainCell, plainText } from '../base/content.ts';
import { toCsv } from '../base/csv.ts';
import type { TextFile } from './post.ts';

/** About two screens. */
const MAX_REPLY_LENGTH = 4000;
const PREVIEW = { length: 1200, lines: 20, head: 4, width: 160, rows: 15, cell: 40 };
const MAX_FILES = 5;

interface Shortened {
  preview: Part[];
  files: (Attachment | TextFile)[];
}

/** Shortens a reply for a channel: long output becomes a preview and a file. */
export function shorten(parts: Part[]): Shortened {
  const isFile = (part: Part) => typeof part === 'object' && 'file' in part;
  const attached = parts.filter(isFile).map((part) => part.file);
  const words = parts.filter((part) => !isFile(part));
  const cut = words.map((part): Shortened => {
    if (typeof part === 'object' && 'table' in part) return shortenTable(part.table);
    const text = plainText([part]);
    return text.length > MAX_REPLY_LENGTH
      ? shortenText(text, typeof part === 'object' && 'code' in part)
      : { preview: [part], files: [] };
  });
  const [preview, files] = [cut.flatMap((each) => each.preview), cut.flatMap((each) => each.files)];
  if (files.length > MAX_FILES || plainText(preview).length > 2 * MAX_REPLY_LENGTH) {
    return {
      // Notes on missing content come last in a reply.
      preview: [...clip(preview.slice(0, -1), MAX_REPLY_LENGTH), ...clip(preview.slice(-1), PREVIEW.length)],
      files: [{ name: 'reply.txt', text: plainText(words) }, ...attached],
    };
  }
  return { preview: plainText(preview).trim() ? preview : ['Here it is.'], files: [...files, ...attached] };
}

function shortenText(text: string, isCode: boolean): Shortened {
  const lines = text.split('\n');
  const size = lines.length > 1 ? `${lines.length} lines` : `${text.length} characters`;
  const files = [{ name: 'output.txt', text }];
  // The text may have been cut earlier, so the file is never called complete.
  if (!isCode || lines.length <= PREVIEW.lines) {
    const start = abridge(lines.slice(0, PREVIEW.lines).join('\n'), PREVIEW.length);
    return { preview: [isCode ? { code: start } : start, note`That is the start of the ${size} in the file.`], files };
  }
  // A log has its news at the end, and a listing its heading at the start.
  const [head, tail] = [lines.slice(0, PREVIEW.head), lines.slice(PREVIEW.head - PREVIEW.lines)];
  const gap = `… ${lines.length - PREVIEW.lines} more lines …`;
  const code = [...head, gap, ...tail].map((each) => abridge(each, PREVIEW.width)).join('\n');
  return { preview: [{ code }, note`That is the start and the end of the ${size} in the file.`], files };
}

function shortenTable(table: Grid): Shortened {
  const { columns, rows } = table;
  const isWide = (cell: unknown) => typeof cell === 'string' && cell.length > PREVIEW.cell;
  const isSmall = rows.length <= 2 * PREVIEW.rows && plainText([{ table }]).length <= MAX_REPLY_LENGTH;
  if (isSmall) return { preview: [{ table }], files: [] };
  const shown = rows
    .slice(0, PREVIEW.rows)
    .map((row) => row.map((cell) => (isWide(cell) ? abridge(`${cell}`, PREVIEW.cell) : cell)));
  const text = toCsv({
    columns,
    rows: rows.map((row) => row.map((cell) => (cell && typeof cell === 'object' ? plainCell(cell) : cell))),
  });
  return {
    preview: [
      { table: { columns, rows: shown } },
      note`Showing ${`${shown.length} of the ${rows.length}`} rows in the file.`,
    ],
    files: [{ name: 'table.csv', text }],
  };
}
