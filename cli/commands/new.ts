import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { ConfigError } from '../../core/base/errors.ts';
import { PACKAGE_ROOT } from '../../core/base/package.ts';
import { readText } from '../../core/base/yaml-file.ts';
import { SkillName } from '../../core/skill/manifest.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';
import { openProject } from '../project.ts';
import { copySchemas } from '../schemas.ts';

const TEMPLATES = join(PACKAGE_ROOT, 'templates/skills');

export async function scaffold(
  name: string,
  options: GlobalOptions & { kind: string; group: string },
): Promise<Output> {
  const { kind, group } = options;
  const fault = [name, group].map((word) => SkillName.safeParse(word).error?.issues[0]?.message).find(Boolean);
  if (fault) throw new ConfigError(`For the name and the group, ${fault}.`);
  const { registry, catalog, home } = await openProject(options);
  const [root] = registry.paths;
  if (!root) throw new ConfigError('The registry’s paths is empty. List a folder for your skills there.');
  const folder = join(root, group, name);
  if (existsSync(folder) || catalog.skills.has(name) || catalog.withheld.has(name)) {
    throw new ConfigError(`There is a skill called ${name} already. Choose another name.`);
  }

  mkdirSync(folder, { recursive: true });
  copySchemas(home);
  const files = readdirSync(join(TEMPLATES, kind));
  const hint = `# yaml-language-server: $schema=${relative(folder, join(home, 'schemas/skill.json'))}\n`;
  for (const file of files) {
    const text = readText(join(TEMPLATES, kind, file)).replaceAll('my_skill', name);
    writeFileSync(join(folder, file), file === 'skill.yaml' ? hint + text : text);
  }
  const text = `Wrote ${files.join(', ')} in ${relative(process.cwd(), folder)}.
Make it yours, starting with the description and the examples. Then: skillbot check, and skillbot test ${name}`;
  return { json: { folder, files }, text, exitCode: EXIT.ok };
}
