import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { z } from 'zod';
import { reasonOf } from '../base/errors.ts';
import { JsonObject, type Path, toJson } from '../base/json.ts';
import { bounded, jsonShape, propertiesOf, type Shape, zodShape } from '../base/shape.ts';
import { expand, expandText, referencesIn, secretsIn, stringsIn, withSecrets } from '../base/template.ts';
import { readText, unknown, type YamlFile } from '../base/yaml-file.ts';
import { hasEffects } from '../policy/rules.ts';
import type { Secrets } from '../policy/secrets.ts';
import { AGENT_SKILL_FILE, bodyOf } from './agent-skills/manifest.ts';
import { toolsOf } from './agent-skills/tools.ts';
import type { Fault } from './bodies/body.ts';
import { commandBody, commandFaults } from './bodies/command.ts';
import { httpBody, httpFaults } from './bodies/http.ts';
import { type Modules, modulesNamed } from './bodies/module.ts';
import { scriptBody, scriptFaults } from './bodies/script.ts';
import type { SkillDefinition } from './define.ts';
import type { Manifest } from './manifest.ts';
import { checkChannels, checkRoles, type Registry } from './registry.ts';
import { Skill } from './skill.ts';

const BODY_KEYS = ['http', 'command', 'script', 'steps', 'agent'] as const;
const NO_ARGUMENTS = { type: 'object', properties: {} };

export interface SkillFolder {
  folder: string;
  source: YamlFile;
  manifest: Manifest;
  /** This very text has loaded before, so its schemas are valid. */
  isSound?: boolean;
  /** The body of a skill that a program gave, which has no folder. */
  definition?: SkillDefinition;
}

export interface Loaders {
  modules: Modules;
  secrets: Secrets;
  hasSandbox(): boolean;
  /** Gives a folder the libraries that its files ask for. */
  install(folder: string, trust?: 'untrusted'): Promise<void>;
}

/** Checks all that can be checked without loading the body. An error points at the file that holds the key. */
export async function openSkill(found: SkillFolder, registry: Registry, loaders: Loaders): Promise<Skill> {
  const { modules, secrets, install } = loaders;
  const { folder, source, manifest: own } = found;
  const inRegistry = (path: Path) => ['skills', own.name, ...path];
  const blame = ({ path, problem }: Fault) =>
    registry.source.has(inRegistry(path.slice(0, 1)))
      ? registry.source.error(inRegistry(path), problem)
      : source.error(path, problem);

  const override = Object.hasOwn(registry.skills, own.name) ? registry.skills[own.name] : undefined;
  const code =
    found.definition && Object.values(found.definition).flatMap((each) => (each instanceof Function ? `${each}` : []));
  const skill = new Skill({ folder, code, own, override, learned: registry.learned.get(own.name) }, async () => {
    const { input, output, settings, ...methods } = await definition();
    return {
      body: {
        ...methods,
        input: bounded(input ? zodShape(input) : (shapeOf('input') ?? jsonShape(NO_ARGUMENTS, 'input'))),
        output: output ? zodShape(output) : shapeOf('output'),
        settings: settings ? checkSettings(settings) : given,
      },
      instructions: instructions(),
    };
  });
  const { http, command, script, agent, input = {} } = skill.manifest;
  const prompt = join(folder, agent ? (agent.prompt ?? 'prompt.md') : 'instructions.md');
  // Secrets are not expanded for a command, because other processes can read its arguments.
  const given = command ? skill.settings : withSecrets(skill.settings, secrets.take(secretsIn(skill.settings)));
  // A script may well be called index.js.
  const [module, ...otherModules] = modulesNamed('index', folder).filter((file) => basename(file) !== script);

  async function definition(): Promise<SkillDefinition> {
    if (found.definition) return found.definition;
    if (module || script) await install(folder);
    if (module) return modules.definition(module);
    if (skill.makesSteps) return { run: () => Promise.reject(new Error('Its steps are run by the gate')) };
    return http
      ? httpBody((input) => ({ template: http, input }))
      : script
        ? scriptBody(script, input)
        : commandBody(command ?? [], input);
  }

  function instructions(): string {
    const text = folder && existsSync(prompt) ? readText(prompt) : '';
    if (basename(prompt) === AGENT_SKILL_FILE) return bodyOf(text);
    return agent ? expandText(text, { settings: skill.settings }) : text;
  }

  function checkSettings(schema: z.ZodType): unknown {
    return override?.settings
      ? registry.source.check(schema, given, inRegistry(['settings']))
      : source.check(schema, given, ['settings']);
  }

  function shapeOf(side: 'input' | 'output'): Shape | undefined {
    const schema = skill.manifest[side];
    try {
      return schema && jsonShape(JsonObject.parse(agent ? expand(schema, { settings: skill.settings }) : schema), side);
    } catch (error) {
      throw blame({ path: [side], problem: `not a valid JSON Schema (${reasonOf(error)})` });
    }
  }

  const files = [module ?? [], otherModules].flat().map((file) => basename(file));
  const keys = BODY_KEYS.filter((key) => skill.manifest[key]);
  const bodies = [...files, ...keys, ...(found.definition ? ['run'] : [])];
  if (bodies.length === 0)
    throw source.error(
      [],
      `the skill has no body. Add ${folder ? 'index.ts' : 'body'}, or one of the keys ${BODY_KEYS.join(', ')}`,
    );
  if (bodies.length > 1) throw blame({ path: [keys[0] ?? 'name'], problem: `keep one of ${bodies.join(' and ')}` });
  // Compiling schemas is slow, and the built-in ones are tested.
  const isChanged = override?.input ?? override?.output ?? (agent && override?.settings);
  if (isChanged || !(found.isSound || skill.isBuiltIn)) for (const side of ['input', 'output'] as const) shapeOf(side);
  const [fault] = [
    ...(http ? httpFaults(http) : []),
    ...commandFaults(command ?? []),
    ...(script ? scriptFaults(script, folder) : []),
    ...referenceFaults(skill, !module && !found.definition),
    ...effectFaults(skill),
    ...(agent && !existsSync(prompt)
      ? [{ path: ['agent'], problem: `there is no ${basename(prompt)} beside skill.yaml. Write the prompt there` }]
      : []),
  ];
  if (fault) throw blame(fault);
  checkRoles(source, registry.roles, { rule: { ...own, ...override }, path: [] });
  checkChannels(source, registry.surfaces, own.channels, ['channels']);
  if (basename(prompt) === AGENT_SKILL_FILE) skill.tools = toolsOf(skill, loaders);
  if (module) modules.remember(module);
  // Settings that wait for a secret cannot be judged yet, and the skill is not offered.
  if (secretsIn(given).length > 0) return skill;
  for (const file of modulesNamed('settings', folder)) checkSettings(await modules.schema(file));
  return skill;
}

function effectFaults({ manifest, makesSteps, effect }: Skill): Fault[] {
  const stray = (['effect', 'cache', 'idempotent', 'timeout'] as const).find((key) => manifest[key] !== undefined);
  if (makesSteps && stray)
    return [
      {
        path: [stray],
        problem: 'a chain or a sub-agent has none of its own, since each step has its skill’s. Remove it',
      },
    ];
  return manifest.cache && hasEffects(effect)
    ? [{ path: ['cache'], problem: 'only a pure or a read skill can be cached. Set its effect, or remove this' }]
    : [];
}

/** A misspelt reference would otherwise expand to nothing, in silence. */
function referenceFaults({ manifest }: Skill, inputIsKnown: boolean): Fault[] {
  const input = inputIsKnown ? [...propertiesOf(manifest.input ?? {}).keys()] : undefined;
  const secrets = manifest.access?.secrets ?? [];
  const output = manifest.http ? ['status', 'body'] : manifest.command && ['exit_code', 'stdout', 'stderr'];
  const scopes: [keyof Manifest, Record<string, string[] | undefined>][] = [
    ['http', { input, secrets, settings: undefined }],
    ['command', { input, settings: undefined }],
    ['title', { input }],
    ['reply', { input, output, settings: undefined, ...(manifest.steps && { steps: undefined, now: undefined }) }],
    ['agent', { input, output, settings: undefined, now: undefined }],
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
