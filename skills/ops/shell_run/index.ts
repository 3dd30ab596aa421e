import { join, split } from 'shlex';
import { defineSkill, SkillError, z } from 'skillbot';
import { match } from './pattern.ts';
import settings from './settings.ts';

export default defineSkill({
  input: z.object({ command: z.string().min(1).describe('the command line, exactly as the person wrote it') }),
  output: z.object({ exit_code: z.number(), stdout: z.string(), stderr: z.string() }),
  settings,
  async prepare({ command }, { settings, files }) {
    const asked = wordsOf(command);
    const rules = settings.commands.map((entry) => (typeof entry === 'string' ? { run: entry } : entry));
    let fileFault: unknown;
    for (const rule of rules) {
      const argv = await match(rule.run, asked, files).catch((error) => {
        fileFault ??= error;
      });
      if (argv)
        return { action: { argv, pattern: rule.run }, preview: join(argv), args: { command: join(argv) }, rule };
    }
    const similar = rules.map((rule) => rule.run).filter((run) => split(run)[0] === asked[0]);
    const hint = similar.length > 0 ? `Allowed: ${similar.join('; ')}` : 'An admin can list it in the registry';
    throw fileFault ?? new SkillError('refused', `That command is not allowed. ${hint}.`);
  },
  async run({ argv, pattern }, { exec, files }) {
    // A file may have become a link while the card waited.
    if (join((await match(pattern, argv, files)) ?? []) !== join(argv)) {
      throw new SkillError('refused', 'A file in that command now leads somewhere else.');
    }
    const data = await exec(argv);
    if (data.exit_code === 0) return data;
    throw new SkillError('error', `${argv[0]} exited with code ${data.exit_code}.`, data);
  },
});

/** Splits as a shell would, after undoing what chat clients do to code. Nothing is expanded. */
function wordsOf(command: string): string[] {
  const typed = command
    .trim()
    .replaceAll('\u00a0', ' ')
    .replace(/[“”]/g, '"')
    .replace(/[‘’]/g, "'")
    .replace(/(?<=\s)[—–](?=\w)/g, '--');
  try {
    return split(typed);
  } catch {
    throw new SkillError('invalid', 'A quote in that command is not closed.');
  }
}
