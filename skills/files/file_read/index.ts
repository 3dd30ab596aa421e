import { open, stat } from 'node:fs/promises';
import { defineSkill, file, SkillError, z } from 'skillbot';
import { collect, Limit, MAX_CHARACTERS, MAX_SEARCH_BYTES } from './collect.ts';
import { decoderFor, encodingNamed } from './decode.ts';
import { BLOCK_BYTES, LineFile } from './line-file.ts';

const DEFAULT_LINES = 300;

const Input = z.object({
  path: file().describe('the name or path of the file'),
  lines: z.int().min(1).optional().describe('how many lines to show, if the message says'),
  // A pattern can only pass on the word that the person used.
  tail: z
    .preprocess((value) => /^(tail|last|end|最后)$/i.test(String(value)) || value, z.boolean())
    .default(false)
    .describe('true for the last lines instead of the first'),
  from: z.int().min(1).optional().describe('the number of the first line, for a range'),
  to: z.int().min(1).optional().describe('the number of the last line, for a range'),
  contains: z.string().min(1).max(500).optional().describe('show only lines with this text, such as error'),
  encoding: z.string().default('utf-8').describe('only if the message names one, such as windows-1252 or gbk'),
});

const Output = z.object({
  path: z.string(),
  content: z.string(),
  lines: z.int(),
  truncated: z.boolean(),
  limit: Limit.optional(),
});

export default defineSkill({
  input: Input,
  output: Output,
  async run({ path, lines, tail, from = 1, to, contains, encoding: label }, { files, signal, mask }) {
    if (to && to < from) throw new SkillError('invalid', `The range ends at line ${to}, before it starts at ${from}.`);
    const encoding = encodingNamed(label);
    const real = await files.resolve(path);
    const found = await stat(real);
    if (!found.isFile()) throw new SkillError('invalid', `${path} is not a file.`);

    const handle = await open(real);
    try {
      const { size } = await handle.stat();
      const text = new LineFile(handle, encoding, signal);
      const { offset: start, skipped } = await text.skip({ start: 0, end: size }, from - 1);
      if (from > 1 && start === size) throw new SkillError('invalid', `${path} has only ${counted(skipped)}.`);
      const end = to ? (await text.skip({ start, end: size }, to - from + 1)).offset : size;
      const count = lines ?? (to ? to - from + 1 : DEFAULT_LINES);
      const read = await collect(text, { start, end }, decoderFor(path, encoding), { count, tail, contains, mask });
      const truncated = read.limit !== undefined || end - start < size;
      const data = { path, content: read.lines.join('\n'), lines: read.lines.length, truncated, limit: read.limit };
      // So many lines as were asked for are a whole answer.
      const isWhole = !read.limit || (read.limit === 'lines' && (lines !== undefined || tail));
      return isWhole ? data : { status: 'partial', data, error: 'the file has more than can be shown at once.' };
    } finally {
      await handle.close();
    }
  },
  reply: (data, args) => [{ code: data.content }, extentOf(data, args), limitOf(data, args)],
});

const counted = (lines: number) => `${lines} line${lines === 1 ? '' : 's'}`;

function extentOf(data: z.infer<typeof Output>, { tail, from = 1, to, contains }: z.infer<typeof Input>): string {
  const { path, content, lines, truncated, limit } = data;
  const ranged = from > 1 || to !== undefined;
  const place = ranged ? `${path}, lines ${from} to ${to ?? 'the end'}` : path;
  const side = tail ? 'last' : 'first';
  if (contains && lines === 0) return `No line${limit ? ' that I searched' : ''} has "${contains}" in ${place}.`;
  if (contains && limit)
    return `That is the ${side} ${counted(lines)} with "${contains}" in ${place}. There may be more.`;
  if (contains) return `That is every line with "${contains}" in ${place}.`;
  if (!truncated) return content.trim() ? '' : `${path} is empty.`;
  if (lines === 0) return `I cannot show the end of ${place}.`;
  if (ranged && !tail) return `That is only lines ${from} to ${from + lines - 1} of ${path}.`;
  return `That is only the ${tail ? 'end' : 'start'} of ${place}: the ${side} ${counted(lines)}.`;
}

function limitOf({ limit }: z.infer<typeof Output>, { tail }: z.infer<typeof Input>): string {
  if (limit === 'size') return `It is cut, because I show at most ${MAX_CHARACTERS} characters.`;
  if (limit === 'long_line') return `I stopped at a line of more than ${BLOCK_BYTES / 2 ** 20} MiB.`;
  return limit === 'search' ? `I searched only the ${tail ? 'last' : 'first'} ${MAX_SEARCH_BYTES / 2 ** 30} GiB.` : '';
}
