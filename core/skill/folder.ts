import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { z } from 'zod';
import { reasonOf } from '../errors.ts';
import { type Json, toJson } from '../json.ts';
import type { Path } from '../policy/rules.ts';
import type { Fault } from './bodies/body.ts';
import { commandBody, commandFaults } from './bodies/command.ts';
import { httpBody, httpFaults } from './bodies/http.ts';
import { type Modules, modulesNamed } from './bodies/module.ts';
import type { SkillDefinition } from './define.ts';
import type { Manifest } from './manifest.ts';
import { checkRoles, type Registry } from './registry.ts';
import { jsonShape, propertiesOf, type Shape, zodShape } from './shape.ts';
import { Skill } from './skill.ts';
import { referencesIn } from './template.ts';
import { readText, unknown, type YamlFile } from './yaml-file.ts';

const NO_ARGUMENTS = { type: 'object', properties: {} };

export interface SkillFolder {
  folder: string;
  source: YamlFile;
  manifest: Manifest;
}

/** Checks all that can be checked without loading the body. An error points at the file that holds the key. */
export async function openSkill(found: SkillFolder, registry: Registry, modules: Modules): Promise<Skill> {
  const { folder, source, manifest: own } = found;
  const inRegistry = (path: Path) => ['skills', own.name, ...path];
  const blame = ({ path, problem }: Fault) =>
    registry.source.has(inRegistry(path.slice(0, 1)))
      ? registry.source.error(inRegistry(path), problem)
      : source.error(path, problem);

  const override = Object.hasOwn(registry.skills, own.name) ? registry.skills[own.name] : undefined;
  const skill = new Skill({ folder, own, override, learned: registry.learned.get(own.name) }, async () => {
    const { input, output, settings, ...methods } = await definition();
    const instructions = join(folder, 'instructions.md');
    return {
      body: {
        ...methods,
        input: input ? zodShape(input) : (shapes.input ?? jsonShape(NO_ARGUMENTS, 'input')),
        output: output ? zodShape(output) : shapes.output,
        settings: settings ? checkSettings(settings) : skill.settings,
      },
      instructions: existsSync(instructions) ? readText(instructions) : '',
    };
  });
  const { http, command } = skill.manifest;
  const [module, ...otherModules] = modulesNamed('index', folder);

  async function definition(): Promise<SkillDefinition> {
    if (module) return modules.definition(module);
    return http ? httpBody(http) : commandBody(command ?? [], skill.manifest.input ?? {});
  }

  function checkSettings(schema: z.ZodType): unknown {
    return override?.settings
      ? registry.source.check(schema, skill.settings, inRegistry(['settings']))
      : source.check(schema, skill.settings, ['settings']);
  }

  function shapeOf(side: 'input' | 'output'): Shape | undefined {
    const schema = skill.manifest[side];
    try {
      return schema && jsonShape(schema, side);
    } catch (error) {
      throw blame({ path: [side], problem: `not a valid JSON Schema (${reasonOf(error)})` });
    }
  }

  const files = [module ?? [], otherModules].flat().map((file) => basename(file));
  const bodies = [...files, ...(http ? ['http'] : []), ...(command ? ['command'] : [])];
  if (bodies.length === 0) throw source.error([], 'the skill has no body. Add index.ts, an http key or a command key');
  if (bodies.length > 1) {
    throw blame({
      path: [http ? 'http' : command ? 'command' : 'name'],
      problem: `keep one of ${bodies.join(' and ')}`,
    });
  }
  const shapes = { input: shapeOf('input'), output: shapeOf('output') };
  const [fault] = [
    ...(http ? httpFaults(http) : []),
    ...commandFaults(command ?? []),
    ...referenceFaults(skill, !module),
  ];
  if (fault) throw blame(fault);
  checkRoles(source, registry.roles, { rule: { ...own, ...override }, path: [] });
  for (const file of modulesNamed('settings', folder)) checkSettings(await modules.schema(file));
  return skill;
}

/** A misspelt reference would otherwise expand to nothing, in silence. */
function referenceFaults({ manifest }: Skill, inputIsKnown: boolean): Fault[] {
  const input = inputIsKnown ? [...propertiesOf(manifest.input ?? {}).keys()] : undefined;
  const secrets = manifest.access?.secrets ?? [];
  const output = manifest.http ? ['status', 'body'] : manifest.command && ['exit_code', 'stdout', 'stderr'];
  const scopes: [keyof Manifest, Record<string, string[] | undefined>][] = [
    ['http', { input, secrets, settings: undefined }],
    ['command', { input, settings: undefined }],
    ['reply', { input, output, settings: undefined }],
    ['access', { settings: undefined }],
  ];
  return scopes.flatMap(([key, scope]) =>
    stringsIn(toJson(manifest[key]), [key]).flatMap(([path, template]) =>
      referencesIn(template).flatMap((reference) => {
        const [root = '', name] = reference.trim().split('.');
        if (!Object.hasOwn(scope, root)) return { path, problem: unknown('reference', root, Object.keys(scope)) };
        const names = scope[root];
        if (!names || name === undefined || names.includes(name)) return [];
        if (root === 'output') return { path, problem: unknown('output', name, names) };
        const place = root === 'input' ? 'input.properties' : 'access.secrets';
        return { path, problem: `${name} is not declared. Add it to ${place}` };
      }),
    ),
  );
}

function stringsIn(value: Json, path: Path): [Path, string][] {
  if (typeof value === 'string') return [[path, value]];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => stringsIn(item, [...path, key]));
}
