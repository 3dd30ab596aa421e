import { stat } from 'node:fs/promises';
import type { ListedFile } from '../../policy/files.ts';
import type { SkillContext } from '../define.ts';
import { convertAll } from './convert.ts';
import { decode } from './decode.ts';

const [PLAIN, PACKED] = [/\.(md|markdown|txt|text|rst)$/i, /\.(pdf|docx)$/i];
const [MAX_PLAIN_BYTES, MAX_PACKED_BYTES] = [2e6, 50e6];
/** Starting the converter takes longer than most files do. */
const BATCH_SIZE = 8;

export interface Document<File> {
  file: File;
  /** With secrets masked. Only a PDF has more than one. Undefined if the file is broken, locked or too large. */
  pages: string[] | undefined;
}

/** Word keeps a lock file, ~$name.docx, beside one that is open. */
export const isDocument = (path: string) =>
  (PLAIN.test(path) || PACKED.test(path)) && !/(^|[/\\])~\$[^/\\]*$/.test(path);

/** The text of each file, the quick ones first. Any but PDF and Word is taken for plain text. */
export async function* readDocuments<File extends ListedFile>(
  files: File[],
  context: SkillContext,
): AsyncGenerator<Document<File>> {
  const documentOf = (file: File, pages: string[] | undefined) => {
    // A read that was cancelled says nothing about the file.
    context.signal.throwIfAborted();
    // Masked again, since a secret may be whole only now that it is decoded.
    return { file, pages: pages?.map((page) => context.mask(page.replace(/\r\n?/g, '\n'))) };
  };
  for (const batch of batchesOf(files, false)) {
    const texts = await Promise.all(batch.map(({ path }) => readPlain(path, context).catch(() => undefined)));
    for (const [at, file] of batch.entries()) yield documentOf(file, texts[at]);
  }
  for (const batch of batchesOf(files, true)) {
    const paths = await Promise.all(batch.map(({ path }) => admit(path, context).catch(() => undefined)));
    const admitted = paths.filter((path) => path !== undefined);
    const converted = await convertAll(admitted, context);
    for (const [at, file] of batch.entries()) yield documentOf(file, converted[admitted.indexOf(paths[at] ?? '')]);
  }
}

function* batchesOf<File extends ListedFile>(files: File[], arePacked: boolean): Generator<File[]> {
  const ofKind = files.filter(({ path }) => PACKED.test(path) === arePacked);
  for (let at = 0; at < ofKind.length; at += BATCH_SIZE) yield ofKind.slice(at, at + BATCH_SIZE);
}

async function readPlain(path: string, { files }: SkillContext): Promise<string[] | undefined> {
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of files.read(path)) {
    size += piece.length;
    if (size > MAX_PLAIN_BYTES) return undefined;
    pieces.push(piece);
  }
  const text = decode(Buffer.concat(pieces));
  return text === undefined ? undefined : [text];
}

async function admit(path: string, { files }: SkillContext): Promise<string | undefined> {
  const real = await files.resolve(path);
  return (await stat(real)).size <= MAX_PACKED_BYTES ? real : undefined;
}
