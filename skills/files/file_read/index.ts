import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { defineSkill, file, SkillError, z } from 'skillbot';

const MAX_BYTES = 256_000;

export default defineSkill({
  input: z.object({
    path: file().describe('the name or path of the file'),
    lines: z.int().min(1).default(300).describe('how many lines to show, if the message says'),
  }),
  output: z.object({ path: z.string(), content: z.string(), truncated: z.boolean() }),
  async run({ path, lines }, { files }) {
    const real = await files.resolve(path);
    const found = await stat(real);
    if (!found.isFile()) throw new SkillError('invalid', `${path} is not a file.`);
    const whole = found.size <= MAX_BYTES;
    const bytes = await buffer(createReadStream(real, { end: MAX_BYTES - 1 }));
    const all = decode(bytes, whole, path)
      .replace(/\r?\n$/, '')
      .split(/\r?\n/);
    return { path, content: all.slice(0, lines).join('\n'), truncated: !whole || all.length > lines };
  },
  reply({ path, content, truncated }) {
    if (!content.trim() && !truncated) return `${path} is empty.`;
    return [{ code: content }, truncated ? `That is only the start of ${path}.` : ''];
  },
});

function decode(bytes: Buffer, whole: boolean, path: string): string {
  try {
    // As a stream, a character cut in half at the limit is no error.
    if (!bytes.includes(0)) return new TextDecoder('utf-8', { fatal: true }).decode(bytes, { stream: !whole });
  } catch {
    // Reported below.
  }
  throw new SkillError('invalid', `${path} is not UTF-8 text.`);
}
