import { openSync, readSync } from 'node:fs';
import { z } from 'zod';

const Entry = z.object({
  dtype: z.enum(['F32', 'BF16']),
  shape: z.array(z.number()),
  data_offsets: z.tuple([z.number(), z.number()]),
});

/** Reads a whole tensor, or one row of it. */
export type Weights = (name: string, row?: number) => Float32Array;

/**
 * Reads from the disk on each call. Nine tenths of a multilingual encoder is its word table, of which a text needs a
 * few rows.
 */
export function openSafetensors(file: string): Weights {
  const descriptor = openSync(file, 'r');
  function read(position: number, length: number): ArrayBuffer {
    const bytes = new Uint8Array(length);
    if (readSync(descriptor, bytes, 0, length, position) < length) throw new Error(`${file} is cut short`);
    return bytes.buffer;
  }
  const headerLength = new DataView(read(0, 8)).getUint32(0, true);
  const header = z.record(z.string(), z.unknown()).parse(JSON.parse(new TextDecoder().decode(read(8, headerLength))));

  return (name, row) => {
    const entry = Entry.safeParse(header[name]).data;
    if (!entry) throw new Error(`${file} has no F32 or BF16 tensor ${name}`);
    const [start, end] = entry.data_offsets;
    const length = row === undefined ? end - start : (end - start) / (entry.shape[0] ?? 1);
    const bytes = read(8 + headerLength + start + (row ?? 0) * length, length);
    if (entry.dtype === 'F32') return new Float32Array(bytes);
    // A bfloat16 is the upper half of a float32.
    const widened = new Uint32Array(new Uint16Array(bytes));
    for (let index = 0; index < widened.length; index++) widened[index] = (widened[index] ?? 0) << 16;
    return new Float32Array(widened.buffer);
  };
}
