import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { Attachment, defineSkill, type Files, file, SkillError, z } from 'skillbot';
import { format } from './format.ts';
import { parserCalled, parserFor } from './languages.ts';

const MAX_BYTES = 200_000;

export default defineSkill({
  input: z.object({
    code: z.string().optional().describe('the code, exactly as the person wrote it, unless it is attached'),
    language: z.string().optional().describe('the language, such as json, typescript, css or yaml'),
    file: file().optional().describe('the attached file to format'),
  }),
  output: z.object({ code: z.string(), changed: z.boolean(), file: Attachment.optional() }),
  async run({ code, language, file }, context) {
    const { files } = context;
    if (code && file) throw new SkillError('invalid', 'Give either code or a file to format, not both.');
    if (!code?.trim() && !file)
      throw new SkillError('invalid', 'Attach one file, or give the code as in: format this json: {"a":1}');
    const parser = parserFor(language, file);
    const source = file ? await read(file, files) : untagged(code ?? '', parser);
    if (Buffer.byteLength(source) > MAX_BYTES)
      throw new SkillError('invalid', `That is more than the ${MAX_BYTES / 1000} kB that can be formatted.`);
    if (!source.trim()) throw new SkillError('invalid', 'There is no code in that.');

    const formatted = await format(source, parser, context);
    // A message has lost its last line break.
    const changed = formatted !== source && (file !== undefined || formatted !== `${source}\n`);
    return { code: formatted, changed, file: file && changed ? await files.attach(file, formatted) : undefined };
  },
  reply({ code, changed, file }) {
    if (!changed) return 'That is already formatted.';
    return file ? [`Here is ${file.name}, formatted.`, { file }] : { code: code.trimEnd() };
  },
});

async function read(name: string, files: Files): Promise<string> {
  const bytes = await readFile(await files.resolve(name));
  if (!isUtf8(bytes) || bytes.includes(0)) throw new SkillError('invalid', `${name} is not UTF-8 text.`);
  return bytes.toString();
}

/** Slack has no language tags, so that of a fence arrives as the first line. */
function untagged(code: string, parser: string): string {
  return code.replace(/^([a-z5]+)\r?\n/, (line, tag) => (parserCalled(tag) === parser ? '' : line));
}
