import type { FileHandle } from 'node:fs/promises';

/** Read at a time, and so also the longest line that can be taken whole. */
export const BLOCK_BYTES = 2 ** 20;

const WIDE_NEWLINES: Record<string, number[]> = { 'utf-16le': [10, 0], 'utf-16be': [0, 10] };

/** Byte offsets at which lines begin. `end` is not included. */
export interface Region {
  start: number;
  end: number;
}

export interface Block {
  bytes: Buffer;
  /** The bytes are only a piece of one very long line. No block follows. */
  partial: boolean;
}

/** A file of any size as blocks of whole lines, found without decoding it. */
export class LineFile {
  readonly #handle: FileHandle;
  readonly #newline: Buffer;
  readonly #signal: AbortSignal;

  constructor(handle: FileHandle, encoding: string, signal: AbortSignal) {
    this.#handle = handle;
    this.#newline = Buffer.from(WIDE_NEWLINES[encoding] ?? [10]);
    this.#signal = signal;
  }

  /** The offset after `count` lines of the region, and how many it had if that is fewer. */
  async skip({ start, end }: Region, count: number): Promise<{ offset: number; skipped: number }> {
    let [offset, skipped] = [start, 0];
    for (let at = start; at < end && skipped < count; at += BLOCK_BYTES) {
      const bytes = await this.#read(at, Math.min(at + BLOCK_BYTES, end));
      for (let next = this.#nextLine(bytes, 0); next > 0 && skipped < count; next = this.#nextLine(bytes, next)) {
        offset = at + next;
        skipped++;
      }
    }
    return skipped < count && offset < end ? { offset: end, skipped: skipped + 1 } : { offset, skipped };
  }

  async *forward({ start, end }: Region): AsyncGenerator<Block> {
    for (let at = start; at < end; ) {
      const bytes = await this.#read(at, Math.min(at + BLOCK_BYTES, end));
      const length = at + BLOCK_BYTES >= end ? end - at : this.#lastLine(bytes);
      if (length === 0) return yield { bytes, partial: true };
      yield { bytes: bytes.subarray(0, length), partial: false };
      at += length;
    }
  }

  async *backward({ start, end }: Region): AsyncGenerator<Block> {
    for (let at = end; at > start; ) {
      const from = Math.max(at - BLOCK_BYTES + (at % this.#newline.length), start);
      const bytes = await this.#read(from, at);
      const first = from === start ? 0 : this.#nextLine(bytes, 0);
      if (from > start && (first === 0 || first === bytes.length)) return yield { bytes, partial: true };
      yield { bytes: bytes.subarray(first), partial: false };
      at = from + first;
    }
  }

  split(bytes: Buffer): Buffer[] {
    const lines: Buffer[] = [];
    for (let at = 0; at < bytes.length; ) {
      const next = this.#nextLine(bytes, at) || bytes.length;
      lines.push(bytes.subarray(at, next));
      at = next;
    }
    return lines;
  }

  async #read(start: number, end: number): Promise<Buffer> {
    this.#signal.throwIfAborted();
    const { buffer, bytesRead } = await this.#handle.read(Buffer.allocUnsafe(end - start), 0, end - start, start);
    return buffer.subarray(0, bytesRead);
  }

  /** Just after the next newline, or 0. In UTF-16, the same bytes at an odd offset belong to other characters. */
  #nextLine(bytes: Buffer, from: number): number {
    if (this.#newline.length === 1) return bytes.indexOf(10, from) + 1;
    let at = bytes.indexOf(this.#newline, from);
    while (at % 2 === 1) at = bytes.indexOf(this.#newline, at + 1);
    return at < 0 ? 0 : at + 2;
  }

  /** Just after the last newline, or 0. */
  #lastLine(bytes: Buffer): number {
    const width = this.#newline.length;
    let at = bytes.lastIndexOf(this.#newline);
    while (at > 0 && at % width !== 0) at = bytes.lastIndexOf(this.#newline, at - 1);
    return at < 0 ? 0 : at + width;
  }
}
