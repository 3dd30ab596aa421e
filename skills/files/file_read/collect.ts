import { z } from 'skillbot';
import type { Decode } from './decode.ts';
import type { LineFile, Region } from './line-file.ts';

export const MAX_CHARACTERS = 256_000;
/** So that a search for something rare ends with what it found, and not with a time-out. */
export const MAX_SEARCH_BYTES = 2 * 2 ** 30;

/** The limit at which reading stopped. */
export const Limit = z.enum(['lines', 'size', 'long_line', 'search']);

interface Wanted {
  count: number;
  tail: boolean;
  contains: string | undefined;
  mask(bytes: Buffer): Buffer;
}

interface Collected {
  lines: string[];
  limit?: z.infer<typeof Limit>;
}

const fold = (text: string) => text.normalize('NFKC').toLowerCase();

/** The first or last lines of the region, in the file's order. */
export async function collect(file: LineFile, region: Region, decode: Decode, wanted: Wanted): Promise<Collected> {
  const { count, tail, contains, mask } = wanted;
  const inOrder = <T>(items: T[]) => (tail ? items.reverse() : items);
  const lines: string[] = [];
  const stop = (limit?: Collected['limit']) => ({ lines: inOrder(lines), limit });
  let [room, searched] = [MAX_CHARACTERS, 0];

  for await (const { bytes: raw, partial } of tail ? file.backward(region) : file.forward(region)) {
    if (lines.length === count) return stop('lines');
    if (searched >= MAX_SEARCH_BYTES) return stop('search');
    if (partial && (tail || contains)) return stop('long_line');
    searched += raw.length;
    // Before the filter, which would confirm a guess, and before decoding, which could spell a secret in other letters.
    const bytes = mask(raw);
    // Without a filter only what is shown is decoded, so a stray byte elsewhere in a log does no harm.
    const found = contains ? matching(decode(bytes, false), fold(contains)) : file.split(bytes);
    for (const each of inOrder<string | Buffer>(found)) {
      if (lines.length === count) return stop('lines');
      const line = (typeof each === 'string' ? each : decode(each, partial)).replace(/\r?\n$|\r$/, '');
      if (line.length > room || partial) {
        if (lines.length === 0) lines.push((tail ? line.slice(-room) : line.slice(0, room)).toWellFormed());
        return stop('size');
      }
      lines.push(line);
      room -= line.length + 1;
    }
  }
  return stop();
}

function matching(text: string, folded: string): string[] {
  return fold(text).includes(folded) ? text.split('\n').filter((line) => fold(line).includes(folded)) : [];
}
