import { ConfigError } from '../base/errors.ts';
import { toJson } from '../base/json.ts';
import { pauses } from '../base/pauses.ts';
import { unknown } from '../base/yaml-file.ts';
import { findFolders, readFolders } from './discover.ts';
import { doorKeyFaults } from './door-faults.ts';
import { type Loaders, openSkill, type SkillFolder } from './folder.ts';
import type { Imported } from './import/import.ts';
import { chainFault, linkFault } from './links.ts';
import type { ManifestCache } from './manifest-cache.ts';
import type { Registry } from './registry.ts';
import { type Means, withholdUnmet } from './requirements.ts';
import { ruleFault } from './rule-faults.ts';
import type { Offer, Skill } from './skill.ts';

export interface Catalog extends Offer {
  /** Every skill that could be opened, on offer or not. */
  all: Skill[];
  /** One for each broken skill, with file, line and fix. */
  problems: string[];
  /** By folder, the `skill.yaml` that is in use. */
  sources: Map<string, SkillFolder>;
}

export interface CatalogSources extends Loaders, Means {
  registry: Registry;
  /** The folder of the built-in skills, unless they are left out. */
  builtIn: string | undefined;
  /** Those that a program gave. */
  given: SkillFolder[];
  cache: ManifestCache;
  /** The tools of MCP servers, and the operations of APIs. */
  imported: Imported;
  /** The catalog that this one replaces. A skill that has broken since keeps what it had there. */
  previous?: Catalog | undefined;
}

/** A broken skill is reported and left out. A fault in the registry's entry for a skill is thrown. */
export async function loadCatalog(sources: CatalogSources): Promise<Catalog> {
  const { registry, builtIn, imported, previous } = sources;
  const catalog: Catalog = {
    skills: new Map(),
    withheld: new Map(),
    all: [],
    problems: [...imported.problems],
    sources: new Map(),
  };

  /** Reports the fault, and gives the last good version if there is one. */
  function useLastGood(name: string, folder: string, error: unknown, failed?: SkillFolder): SkillFolder | undefined {
    if (!(error instanceof ConfigError) || error.message.startsWith(`${registry.file}:`)) throw error;
    const good = previous?.sources.get(folder);
    const usable = good && good !== failed && (!failed || good.manifest.name === name) ? good : undefined;
    catalog.problems.push(usable ? `${error.message} The last good version stays in use.` : error.message);
    if (!usable) catalog.withheld.set(name, 'its files have an error');
    return usable;
  }

  async function open(found: SkillFolder): Promise<void> {
    const { name } = found.manifest;
    try {
      const skill = await openSkill(found, registry, sources);
      const twin = clashOf(skill, catalog);
      if (twin) throw found.source.error(['slash'], `that already calls ${twin.name}. Choose another`);
      catalog.skills.set(name, skill);
      // The registry may have replaced the key that is at fault.
      if (found.folder && !skill.override.input && !skill.override.output)
        sources.cache.keep(found.source.text, toJson(found.manifest));
      catalog.sources.set(found.folder || name, found);
    } catch (error) {
      const good = useLastGood(name, found.folder, error, found);
      if (good) await open(good);
    }
  }

  const seen = new Set<string>();
  const pause = pauses();
  const read = async (paths: string[]) =>
    readFolders(await findFolders(paths, seen, pause), paths, sources.cache, useLastGood, pause);
  const [builtIns, teams] = [await read(builtIn ? [builtIn] : []), await read(registry.paths)];
  const given = sources.given.map((found) => [found.manifest.name, found] as const);
  // A broken skill still shadows: the built-in one may be more open than the team wanted.
  for (const [name, found] of new Map([...builtIns, ...teams, ...given])) {
    if (!catalog.withheld.has(name)) await open(found);
    await pause();
  }
  for (const skill of imported.all) {
    if (!catalog.skills.has(skill.name) && !catalog.withheld.has(skill.name)) catalog.skills.set(skill.name, skill);
    else
      catalog.problems.push(
        `The imported ${skill.name} has the name of a skill, so it is left out. Rename one of them.`,
      );
  }

  async function link(skill: Skill): Promise<void> {
    // Checking a chain loads its steps, so the built-in ones, which are tested, are left to "skillbot check".
    const isOwn = skill.manifest.steps && (!skill.isBuiltIn || skill.override.steps);
    const fault = linkFault(skill, catalog) ?? (isOwn ? await chainFault(skill, catalog) : undefined);
    const found = catalog.sources.get(skill.folder || skill.name);
    if (!fault || !found) return;
    catalog.skills.delete(skill.name);
    const good = useLastGood(skill.name, skill.folder, found.source.error(fault.path, fault.problem), found);
    if (good) await open(good);
    const older = catalog.skills.get(skill.name);
    if (older) await link(older);
  }
  for (const skill of [...catalog.skills.values()].filter(({ makesSteps }) => makesSteps)) await link(skill);

  for (const skill of catalog.skills.values()) {
    const fault = await ruleFault(skill);
    if (!fault) continue;
    const found = Object.hasOwn(registry.skills, skill.name)
      ? undefined
      : catalog.sources.get(skill.folder || skill.name);
    const error =
      found?.source.error(fault.path, fault.problem) ??
      registry.source.error(['skills', skill.name, ...fault.path], fault.problem);
    // A server may have changed its tool, and that must not keep the bot from starting.
    if (!found && !imported.all.includes(skill)) throw error;
    catalog.problems.push(error.message);
    catalog.skills.delete(skill.name);
    catalog.withheld.set(skill.name, 'its rules have an error');
  }

  await sources.cache.save();
  checkMentions(catalog, registry);
  catalog.all = [...catalog.skills.values()];
  withholdUnmet(catalog, sources);
  for (const skill of catalog.skills.values())
    skill.parts = skill.callees.flatMap((name) => catalog.skills.get(name) ?? []);
  catalog.problems.push(...doorKeyFaults(registry, sources.secrets));
  return catalog;
}

function clashOf({ manifest: { slash } }: Skill, { skills }: Catalog): Skill | undefined {
  return slash ? [...skills.values()].find((other) => [other.name, other.manifest.slash].includes(slash)) : undefined;
}

function checkMentions(catalog: Catalog, registry: Registry): void {
  const known = [...catalog.skills.keys(), ...catalog.withheld.keys()];
  const mentions = [
    ...Object.keys(registry.skills).map((name) => ({ name, path: ['skills', name] })),
    ...registry.routing.pairs.flatMap(({ skills }, at) =>
      skills.map((name) => ({ name, path: ['routing', 'pairs', at] })),
    ),
  ];
  for (const { name, path } of mentions.filter((mention) => !known.includes(mention.name))) {
    // A server may be down, or have dropped a tool, and that must not keep the bot from starting.
    const [source = ''] = name.split('_');
    const isAway =
      Object.hasOwn(registry.mcp, source) ||
      (Object.hasOwn(registry.openapi, source) && !known.some((each) => each.startsWith(`${source}_`)));
    const problem = isAway
      ? `${source} does not offer this now. The entry applies once it does`
      : unknown('skill', name, known);
    const { message } = registry.source.error(path, problem);
    catalog.problems.push(message);
    if (!isAway) throw new ConfigError(catalog.problems.join('\n'));
  }
}
