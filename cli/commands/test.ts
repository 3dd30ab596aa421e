import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ConfigError } from '../../core/base/errors.ts';
import { within } from '../../core/policy/files.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';
import { openProject } from '../project.ts';

/** Runs each `*.test.mjs` in the team's skills with Node's own runner. */
export async function test(names: string[], options: GlobalOptions): Promise<Output> {
  const { catalog, registry, dataFolder } = await openProject(options);
  if (catalog.problems.length > 0) throw new ConfigError(catalog.problems.join('\n'));
  const skills = catalog.all.filter(
    ({ name, folder }) => folder && within(registry.paths, folder) && (names.length === 0 || names.includes(name)),
  );
  const files = skills.flatMap(({ folder }) =>
    readdirSync(folder).flatMap((file) => (file.endsWith('.test.mjs') ? join(folder, file) : [])),
  );
  if (files.length === 0)
    throw new ConfigError(`There is no *.test.mjs in ${names.join(', ') || 'your skills'}. "skillbot new" writes one.`);
  const hooks = JSON.stringify(new URL('../test-hooks.js', import.meta.url).href);
  const setUp = `data:text/javascript,${encodeURIComponent(`import { register } from 'node:module'; register(${hooks});`)}`;
  const { status } = spawnSync(process.execPath, ['--import', setUp, '--test', '--test-reporter=spec', ...files], {
    env: { ...process.env, SKILLBOT_COMPILED: join(dataFolder, 'compiled') },
    stdio: ['ignore', options.json ? process.stderr : 'inherit', 'inherit'],
  });
  return { json: { passed: status === 0, files }, text: '', exitCode: status === 0 ? EXIT.ok : EXIT.failed };
}
