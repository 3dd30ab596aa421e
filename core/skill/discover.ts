import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ConfigError } from '../base/errors.ts';
import { readText, YamlFile } from '../base/yaml-file.ts';
import { AGENT_SKILL_FILE, readAgentSkill } from './agent-skills/manifest.ts';
import type { SkillFolder } from './folder.ts';
import { Manifest, TEXT_PATHS } from './manifest.ts';
import type { ManifestCache } from './manifest-cache.ts';
import { isGenerated } from './skill.ts';

const Named = Manifest.pick({ name: true }).loose();

/** The skills' folders below these paths, other than those that were `seen`. */
export async function findFolders(paths: string[], seen: Set<string>, pause: () => Promise<void>): Promise<string[]> {
  const found: string[] = [];
  for (const path of paths) {
    const real = statSync(path, { throwIfNoEntry: false })?.isDirectory() && realpathSync.native(path);
    if (!real || seen.has(real)) continue;
    seen.add(real);
    await pause();
    const has = (names: string[]) => names.some((name) => existsSync(join(path, name)));
    const isOwn = has(['skill.yaml', 'skill.yml']);
    // A collection often has a SKILL.md of its own, above those of its skills.
    const inside = isOwn
      ? []
      : readdirSync(path)
          .filter((name) => !isGenerated(name))
          .sort();
    if (isOwn || has(['skill.md', AGENT_SKILL_FILE])) found.push(path);
    found.push(
      ...(await findFolders(
        inside.map((name) => join(path, name)),
        seen,
        pause,
      )),
    );
  }
  return found;
}

function textIn(folder: string, roots: string[]): [file: string, text: string] {
  const [own, foreign] = [join(folder, 'skill.yaml'), join(folder, AGENT_SKILL_FILE)];
  if (existsSync(own)) return [own, readText(own)];
  if (existsSync(foreign)) return [foreign, JSON.stringify(readAgentSkill(folder, roots))];
  const [found, wanted] = existsSync(join(folder, 'skill.yml'))
    ? ['skill.yml', 'skill.yaml']
    : ['skill.md', AGENT_SKILL_FILE];
  throw new ConfigError(`${join(folder, found)}:1: rename this file to ${wanted}.`);
}

type UseLastGood = (name: string, folder: string, error: unknown) => SkillFolder | undefined;

/** By name, the manifests in these folders. */
export async function readFolders(
  folders: string[],
  roots: string[],
  cache: ManifestCache,
  useLastGood: UseLastGood,
  pause: () => Promise<void>,
) {
  const all = new Map<string, SkillFolder>();
  for (const folder of folders) {
    let name = basename(folder);
    try {
      const [file, text] = textIn(folder, roots);
      const [source, known] = [new YamlFile(file, text), cache.get(text)];
      source.keepAsText(TEXT_PATHS);
      const sound = known === undefined ? undefined : Manifest.safeParse(known).data;
      name = sound?.name ?? source.parse(Named).name;
      const twin = all.get(name);
      if (twin) throw source.error(['name'], `${twin.folder} is called ${name} too. Rename one of them`);
      const found = { folder, source, manifest: sound ?? source.parse(Manifest), isSound: sound !== undefined };
      all.set(name, found);
    } catch (error) {
      const good = useLastGood(name, folder, error);
      if (good) all.set(good.manifest.name, good);
    }
    await pause();
  }
  return all;
}
