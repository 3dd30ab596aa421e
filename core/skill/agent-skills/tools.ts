import { existsSync, readdirSync } from 'node:fs';
import { readFile, realpath, stat } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { join as quote } from 'shlex';
import { z } from 'zod';
import { zodShape } from '../../base/shape.ts';
import { SkillError } from '../../base/skill-error.ts';
import { piecesOf } from '../../model/budget.ts';
import { within } from '../../policy/files.ts';
import type { Body } from '../bodies/body.ts';
import { isScript, vectorOf } from '../bodies/script.ts';
import type { Manifest } from '../manifest.ts';
import { showData } from '../show-data.ts';
import { isGenerated, Skill } from '../skill.ts';
import { collectOutputs, Outputs, restoreOutputs } from './outputs.ts';

const PAGE_TOKENS = 1000;
/** A prompt names the files that fit in this many tokens. Reading "." lists them all. */
const LIST_TOKENS = 400;

/** Those near the top first. */
function filesIn(folder: string, prefix = ''): string[] {
  const entries = readdirSync(join(folder, prefix), { withFileTypes: true }).filter(({ name }) => !isGenerated(name));
  return [
    ...entries.flatMap((entry) => (entry.isFile() ? join(prefix, entry.name) : [])),
    ...entries.flatMap((entry) => (entry.isDirectory() ? filesIn(folder, join(prefix, entry.name)) : [])),
  ];
}

/** The nearest folder above a script that says what it needs, or else the skill's own. */
function homeOf(script: string, folder: string): string {
  const above = dirname(script);
  const hasNeeds = ['requirements.txt', 'package.json'].some((name) => existsSync(join(above, name)));
  return hasNeeds || above === folder ? above : homeOf(above, folder);
}

const Reading = z.object({
  file: z.string().describe('its path in the folder, or a folder to list'),
  page: z.int().min(1).default(1),
});
const Running = z.object({
  script: z.string().describe('its path in the folder'),
  arguments: z.array(z.string()).default([]),
});
const Ran = Outputs.extend({ exit_code: z.number(), stdout: z.string(), stderr: z.string() });

interface Means {
  hasSandbox(): boolean;
  install(folder: string, trust: 'untrusted'): Promise<void>;
}

/** What such a sub-agent can do with its own folder: read a file, and with approval run a script in the sandbox. */
export function toolsOf(parent: Skill, { hasSandbox, install }: Means): Skill[] {
  const { folder, name, override } = parent;
  const files = filesIn(folder);
  const scripts = files.filter((file) => isScript(join(folder, file)));
  async function locate(path: string): Promise<string> {
    const [real, root] = [await realpath(resolve(folder, path)).catch(() => ''), await realpath(folder)];
    if (real && within([root], real)) return join(folder, relative(root, real));
    throw new SkillError('not_found', `There is no ${path} in this skill's folder.`);
  }
  function tool(own: Manifest, listed: string[], body: Omit<Body, 'output' | 'settings'>, homes: string[] = []): Skill {
    const { allow, approval, access, timeout, private: hidden } = override;
    const rules =
      own.effect === 'pure' ? {} : JSON.parse(JSON.stringify({ allow, approval, access, timeout, private: hidden }));
    const [start = '', more] = piecesOf(listed.join('\n'), LIST_TOKENS);
    const instructions = `The folder has:\n${start}${more ? `There are ${listed.length} in all. Read "." to list them.` : ''}`;
    return new Skill({ folder, own, override: rules, learned: undefined }, async () => {
      for (const home of homes) await install(home, 'untrusted');
      return { body: { ...body, output: undefined, settings: {} }, instructions };
    });
  }

  const read = tool(
    { name: `${name}:read`, description: 'Read a file that your instructions mention', effect: 'pure' },
    files,
    {
      input: zodShape(Reading),
      async run(args) {
        const { file, page } = Reading.parse(args);
        const path = await locate(file);
        const text = (await stat(path)).isDirectory()
          ? filesIn(folder, relative(folder, path)).join('\n')
          : await readFile(path, 'utf8');
        const pages = piecesOf(text, PAGE_TOKENS);
        return `${file}, page ${page} of ${pages.length}:\n${pages[page - 1] ?? ''}`;
      },
    },
  );
  if (scripts.length === 0 || !hasSandbox()) return [read];

  const run = tool(
    { name: `${name}:run`, description: 'Run a script that your instructions mention', requires: { sandbox: true } },
    scripts,
    {
      input: zodShape(Running),
      async prepare(args) {
        const { script, arguments: rest } = Running.parse(args);
        if (!isScript(await locate(script))) throw new SkillError('invalid', `${script} is no script.`);
        return { action: args, preview: quote([script, ...rest]) };
      },
      async run(args, context) {
        const { script, arguments: rest } = Running.parse(args);
        const [path, work] = [await locate(script), await context.files.scratch()];
        await Promise.all(context.attachments.map((attachment) => context.files.resolve(attachment.name)));
        const before = await restoreOutputs(work, context);
        // Instructions name the skill's own files as from its folder, where a script may not write.
        const given = rest.map((each) =>
          files.includes(join(each)) && !existsSync(join(work, each)) ? join(folder, each) : each,
        );
        const home = homeOf(path, folder);
        const env = { PYTHONPATH: folder, PYTHONUTF8: '1' };
        const result = await context.exec([...vectorOf(relative(home, path), home), ...given], { env });
        if (result.exit_code !== 0)
          throw new SkillError('invalid', `${script} exited with code ${result.exit_code}.`, result);
        return { ...result, ...(await collectOutputs(work, before, context)) };
      },
      reply(data) {
        const { made, lost, ...result } = Ran.parse(data);
        const losses = lost.length > 0 ? [`These files could not be kept: ${lost.join(', ')}.`] : [];
        const names = made.length > 0 ? [`It made ${made.map(({ path }) => path).join(', ')}.`] : [];
        return [...showData(result), ...names, ...losses, ...made.map(({ file }) => ({ file }))];
      },
    },
    [...new Set(scripts.map((script) => homeOf(join(folder, script), folder)))],
  );
  return [read, run];
}
