import { invalid } from './sheet.ts';

/** A file's text in pieces, with every kind of line ending as \n. */
export async function* readText(pieces: AsyncIterable<Buffer>, name: string, encoding: string): AsyncGenerator<string> {
  let afterReturn = false;
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    for await (const bytes of pieces) {
      const text = decoder.decode(bytes, { stream: true });
      if (text.includes('\0')) throw invalid(`${name} has NUL bytes; save it as UTF-8 text, or add encoding=utf-16.`);
      yield (afterReturn ? text.replace(/^\n/, '') : text).replace(/\r\n?/g, '\n');
      afterReturn = text.endsWith('\r');
    }
    yield decoder.decode();
  } catch (error) {
    if (!(error instanceof TypeError || error instanceof RangeError)) throw error;
    throw invalid(
      `${name} is not ${encoding} text; save it as UTF-8, or add encoding=windows-1252 or encoding=utf-16.`,
    );
  }
}
