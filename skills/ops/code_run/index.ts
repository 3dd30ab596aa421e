import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { defineSkill, file, type ProcessResult, SkillError, type SkillResult, z } from 'skillbot';
import { commandFor, Language, languageCalled } from './languages.ts';
import settings from './settings.ts';

const TIMED_OUT = 124;
const OUT_OF_MEMORY = /^MemoryError|out of memory|allocation failed|bad_alloc/im;

export default defineSkill({
  input: z.object({
    language: z
      .preprocess((name) => languageCalled(String(name)) ?? name, Language)
      .describe('the language of the code'),
    code: z
      .string()
      .regex(/\S/, 'give the code to run')
      .max(12_000, 'use at most 12,000 characters')
      .describe('the code, exactly as the person wrote it'),
    attachments: z
      .array(file())
      .max(10, 'attach at most 10 files')
      .default([])
      .describe('the attached files that the code may read'),
  }),
  output: z.object({ exit_code: z.number(), stdout: z.string(), stderr: z.string() }),
  settings,
  async prepare({ language, code: given, attachments }, { files }) {
    // Slack has no language tags, so that of a fence arrives as the first line.
    const code = given.replace(/^(\S+)\r?\n/, (line, tag) => (languageCalled(tag) === language ? '' : line));
    const paths = await Promise.all(attachments.map((name) => files.resolve(name)));
    if (new Set(paths).size < paths.length)
      throw new SkillError('invalid', 'Two of those files would have the same name, so rename one.');
    const listed = await Promise.all(
      paths.map(async (path) => `File: ${basename(path)} (${(await stat(path)).size} bytes)`),
    );
    const preview = [`Language: ${language}`, ...listed, '', code].join('\n');
    return { action: { language, code, attachments }, preview };
  },
  async run({ language, code, attachments }, { exec, files, settings: { seconds } }) {
    // Resolving puts an attachment in the folder where the code starts.
    for (const name of attachments) await files.resolve(name);
    const deadline = performance.now() + seconds * 1000;
    const tooSlow = () => performance.now() >= deadline && `The code was ended after ${seconds} s.`;
    try {
      const data = await exec(commandFor(language, seconds), { input: code });
      if (data.exit_code === 0) return data;
      const tooBig = OUT_OF_MEMORY.test(data.stderr) && 'The code ran out of memory.';
      const stopped = data.exit_code === TIMED_OUT ? tooSlow() : tooBig;
      return failed(stopped || `The code exited with status ${data.exit_code}.`, data);
    } catch (error) {
      if (!(error instanceof SkillError) || error.kind !== 'unknown') throw error;
      // Nothing outlives the sandbox, so code that was killed leaves no doubt to put to a person.
      return failed(tooSlow() || error.message.replace(/^\S+/, 'The code'));
    }
  },
  reply({ stdout, stderr }) {
    const printed = [stdout, stderr].filter((text) => text.trim());
    return printed.length > 0 ? printed.map((text) => ({ code: text.trimEnd() })) : 'The code ran and printed nothing.';
  },
});

function failed(error: string, data?: ProcessResult): SkillResult<ProcessResult> {
  return { status: 'failed', error, data };
}
