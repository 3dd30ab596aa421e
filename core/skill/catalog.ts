import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import which from 'which';
import { ConfigError } from '../errors.ts';
import type { Secrets } from '../policy/secrets.ts';
import type { Modules } from './bodies/module.ts';
import { openSkill, type SkillFolder } from './folder.ts';
import { Manifest, TEXT_PATHS } from './manifest.ts';
import type { Registry } from './registry.ts';
import { isGenerated, type Skill } from './skill.ts';
import { unknown, YamlFile } from './yaml-file.ts';

export interface Catalog {
  /** The skills on offer, by name. */
  skills: Map<string, Skill>;
  /** For each skill that exists but is not on offer, the reason. */
  withheld: Map<string, string>;
  /** One for each broken skill, with file, line and fix. */
  problems: string[];
}

export interface CatalogSources {
  registry: Registry;
  builtIn: string;
  modules: Modules;
  secrets: Secrets;
  /** The PATH on which `requires.programs` are looked for. */
  programPath: string;
}

/** A broken skill is reported and left out. A fault in the registry's entry for a skill is thrown. */
export async function loadCatalog(sources: CatalogSources): Promise<Catalog> {
  const { registry, builtIn, modules } = sources;
  const catalog: Catalog = { skills: new Map(), withheld: new Map(), problems: [] };

  function reject(name: string, error: unknown): void {
    if (!(error instanceof ConfigError) || error.message.startsWith(`${registry.file}:`)) throw error;
    catalog.problems.push(error.message);
    catalog.withheld.set(name, 'its files have an error');
  }

  const seen = new Set<string>();
  const builtIns = readFolders(findFolders(builtIn, seen), reject);
  const teams = readFolders(
    registry.paths.flatMap((path) => findFolders(path, seen)),
    reject,
  );
  // A broken skill still shadows: the built-in one may be more open than the team wanted.
  for (const [name, found] of new Map([...builtIns, ...teams])) {
    if (catalog.withheld.has(name)) continue;
    await openSkill(found, registry, modules).then(
      (skill) => catalog.skills.set(name, skill),
      (error) => reject(name, error),
    );
  }

  for (const skill of catalog.skills.values()) {
    const { slash } = skill.manifest;
    const twin =
      slash &&
      [...catalog.skills.values()].find(
        (other) => other !== skill && [other.name, other.manifest.slash].includes(slash),
      );
    if (!twin) continue;
    catalog.skills.delete(skill.name);
    reject(
      skill.name,
      new ConfigError(
        `${join(skill.folder, 'skill.yaml')}:1: slash: /${slash} already calls ${twin.name}. Choose another.`,
      ),
    );
  }

  const known = [...catalog.skills.keys(), ...catalog.withheld.keys()];
  const mentions = [
    ...Object.keys(registry.skills).map((name) => ({ name, path: ['skills', name] })),
    ...registry.routing.pairs.flatMap(({ skills }, at) =>
      skills.map((name) => ({ name, path: ['routing', 'pairs', at] })),
    ),
  ];
  const stranger = mentions.find(({ name }) => !known.includes(name));
  if (stranger) {
    const fault = registry.source.error(stranger.path, unknown('skill', stranger.name, known));
    throw new ConfigError([...catalog.problems, fault.message].join('\n'));
  }
  withholdUnmet(catalog, sources);
  return catalog;
}

function findFolders(path: string, seen: Set<string>): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory() || seen.has(realpathSync(path))) return [];
  seen.add(realpathSync(path));
  if (['skill.yaml', 'skill.yml'].some((name) => existsSync(join(path, name)))) return [path];
  const names = readdirSync(path).filter((name) => !isGenerated(name));
  return names.sort().flatMap((name) => findFolders(join(path, name), seen));
}

function readFolders(folders: string[], reject: (name: string, error: unknown) => void): Map<string, SkillFolder> {
  const found = new Map<string, SkillFolder>();
  for (const folder of folders) {
    let name = basename(folder);
    try {
      const file = join(folder, 'skill.yaml');
      if (!existsSync(file)) throw new ConfigError(`${join(folder, 'skill.yml')}:1: rename this file to skill.yaml.`);
      const source = new YamlFile(file);
      source.keepAsText(TEXT_PATHS);
      name = source.parse(Manifest.pick({ name: true }).loose()).name;
      const twin = found.get(name);
      if (twin) throw source.error(['name'], `${twin.folder} is called ${name} too. Rename one of them`);
      found.set(name, { folder, source, manifest: source.parse(Manifest) });
    } catch (error) {
      reject(name, error);
    }
  }
  return found;
}

function withholdUnmet({ skills, withheld }: Catalog, { secrets, programPath }: CatalogSources): void {
  function lack({ manifest, folder }: Skill): string | undefined {
    const { enabled, requires, access } = manifest;
    const values = secrets.take(access?.secrets ?? []);
    const installed = (name: string) =>
      which.sync(name.includes('/') ? resolve(folder, name) : name, { path: programPath, nothrow: true });
    const secret = access?.secrets?.find((name) => !values[name]);
    const program = requires?.programs?.find((name) => !installed(name));
    const other = requires?.skills?.find((name) => !skills.has(name));
    if (enabled === false) return 'it is switched off in the registry';
    if (secret) return `${secret} is not set`;
    if (program) return `the program ${program} is not installed`;
    return other && `it needs the skill ${other}`;
  }

  // Withholding one skill can leave another without what it requires.
  for (let before = -1; before !== skills.size; ) {
    before = skills.size;
    for (const skill of skills.values()) {
      const reason = lack(skill);
      if (!reason) continue;
      skills.delete(skill.name);
      withheld.set(skill.name, reason);
    }
  }
}
