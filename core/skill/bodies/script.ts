import { existsSync, readFileSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { JsonObject, parseJson } from '../../base/json.ts';
import { SkillError } from '../../base/skill-error.ts';
import { quoteMasks } from '../../policy/secrets.ts';
import { VENV_PYTHON } from '../dependencies.ts';
import type { Body, Fault } from './body.ts';
import { withPaths } from './command.ts';

/** A file of the skill's, or a whole argument vector. */
type Script = string | string[];

export function scriptFaults(script: Script, folder: string): Fault[] {
  const missing = typeof script === 'string' && !existsSync(join(folder, script));
  return missing ? [{ path: ['script'], problem: `there is no file ${script} beside skill.yaml. Create it` }] : [];
}

const RUNNERS: Record<string, string> = {
  '.py': 'python3',
  '.js': 'node',
  '.mjs': 'node',
  '.cjs': 'node',
  '.sh': 'sh',
  '.bash': 'bash',
};

/** A shell script's first line goes before its ending, and one without such a line was most likely written for bash. */
function runnerOf(file: string): string | undefined {
  const runner = RUNNERS[extname(file)];
  if (runner ? runner !== 'sh' : extname(file) !== '') return runner;
  const [, named] = /^#!.*?\b(sh|bash|zsh|python3?|node)\b/.exec(readFileSync(file, 'latin1')) ?? [];
  return named?.replace(/^python$/, 'python3') ?? (runner && (existsSync('/bin/bash') ? 'bash' : runner));
}

export const isScript = (file: string) => statSync(file).isFile() && runnerOf(file) !== undefined;

export function vectorOf(script: Script, folder: string): string[] {
  const argv =
    typeof script === 'string' ? [runnerOf(join(folder, script)) ?? [], join(folder, script)].flat() : script;
  const [program = '', ...rest] = argv;
  const own = /^python3?$/.test(program) && existsSync(join(folder, VENV_PYTHON)) ? join(folder, VENV_PYTHON) : program;
  return [program === 'node' ? process.execPath : own, ...rest];
}

/** The arguments go in as JSON on standard input, and the result comes back as JSON on standard output. */
export function scriptBody(script: Script, schema: JsonObject): Pick<Body, 'prepare' | 'run'> {
  return {
    async prepare(args, context) {
      await withPaths(JsonObject.parse(args), schema, context);
      return { action: args };
    },
    async run(args, context) {
      const { exec, folder, key, user, settings } = context;
      const { exit_code, stdout, stderr } = await exec(vectorOf(script, folder), {
        cwd: folder,
        input: JSON.stringify(await withPaths(JsonObject.parse(args), schema, context)),
        env: { SKILLBOT_KEY: key, SKILLBOT_USER: user, SKILLBOT_SETTINGS: JSON.stringify(settings), PYTHONUTF8: '1' },
      });
      if (exit_code !== 0)
        throw new SkillError('error', causeIn(stderr) ?? `The script exited with code ${exit_code}.`);
      const result = stdout.trim() ? parseJson(quoteMasks(stdout)) : null;
      if (result !== undefined) return result;
      throw new SkillError(
        'unknown',
        'The script ran, but did not print one JSON value of up to 256 kB. Its log belongs on standard error.',
      );
    },
  };
}

/** Python ends a trace with the error, and Node puts it in the middle. */
function causeIn(stderr: string): string | undefined {
  const lines = stderr.split('\n').filter((line) => line.trim());
  return lines.findLast((line) => /^\w*(Error|Exception)\b/.test(line)) ?? lines.at(-1);
}
