import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createJiti } from 'jiti';
import { z } from 'zod';
import { ConfigError, reasonOf } from '../../base/errors.ts';
import { isObject } from '../../base/json.ts';
import { readText } from '../../base/yaml-file.ts';
import type { SkillDefinition } from '../define.ts';

const Schema = z.instanceof(z.ZodType, { error: 'must be a zod schema' });
const method = <T>() => z.custom<T>((value) => typeof value === 'function', 'must be a function');

const Definition = z.strictObject({
  input: Schema.optional(),
  output: Schema.optional(),
  settings: Schema.optional(),
  prepare: method<NonNullable<SkillDefinition['prepare']>>().optional(),
  run: method<SkillDefinition['run']>(),
  reply: method<NonNullable<SkillDefinition['reply']>>().optional(),
});

/** By file, the settings' schemas. Every reload needs them all. */
const schemas = new Map<string, { text: string; schema: z.ZodType }>();

export function modulesNamed(name: string, folder: string): string[] {
  return (folder ? ['ts', 'js'] : [])
    .map((extension) => join(folder, `${name}.${extension}`))
    .filter((file) => existsSync(file));
}

/** Loads TypeScript and JavaScript from any folder, with `skillbot` standing for the given module. */
export class Modules {
  readonly #jiti;
  /** By file: its text when it was first seen, and its latest definition that loaded. */
  readonly #known = new Map<string, { text: Buffer; good?: SkillDefinition }>();

  constructor(skillbot: object, cacheFolder: string) {
    const options = { virtualModules: { skillbot }, moduleCache: false, interopDefault: false, fsCache: cacheFolder };
    this.#jiti = createJiti(import.meta.url, options);
  }

  /** Keeps the text, so that there is something to go back to if an edit breaks a file that has never been loaded. */
  remember(file: string): void {
    if (!this.#known.has(file)) this.#known.set(file, { text: readFileSync(file) });
  }

  /** If the file no longer loads, its last good version stands in. */
  async definition(file: string): Promise<SkillDefinition> {
    try {
      return await this.#load(file);
    } catch (error) {
      const good = await this.#lastGood(file);
      if (good) return good;
      throw error;
    }
  }

  /** After an edit: what is wrong with the code in these folders that is in use or has changed. */
  async recheck(folders: string[]): Promise<string[]> {
    const problems: string[] = [];
    for (const [file, { text, good }] of this.#known) {
      if (!folders.includes(dirname(file)) || !existsSync(file) || (!good && text.equals(readFileSync(file)))) continue;
      await this.#load(file).catch(async (error) => {
        problems.push(
          `${reasonOf(error)}${(await this.#lastGood(file)) ? ' The last good version stays in use.' : ''}`,
        );
      });
    }
    return problems;
  }

  async #load(file: string, text = readText(file)): Promise<SkillDefinition> {
    const good = await this.#defaultExport(file, text, Definition, 'defineSkill({ input, run })');
    this.#known.set(file, { text: Buffer.from(text), good });
    return good;
  }

  async #lastGood(file: string): Promise<SkillDefinition | undefined> {
    const known = this.#known.get(file);
    return known && (known.good ?? this.#load(file, known.text.toString()).catch(() => undefined));
  }

  async schema(file: string): Promise<z.ZodType> {
    const text = readText(file);
    const known = schemas.get(file);
    if (known?.text === text) return known.schema;
    const schema = await this.#defaultExport(file, text, Schema, 'z.strictObject({ ... })');
    // One that imports other files may change with them.
    if (!/['"]\.\.?\//.test(text)) schemas.set(file, { text, schema });
    return schema;
  }

  async #defaultExport<T>(file: string, text: string, shape: z.ZodType<T>, example: string): Promise<T> {
    let exports: unknown;
    try {
      // Left to itself, jiti hands plain JavaScript to Node, which would never load it a second time.
      exports = await this.#jiti.evalModule(text, { filename: file, async: true, forceTranspile: true });
    } catch (error) {
      const place = error instanceof Error ? error.stack?.split(`${file}:`)[1] : undefined;
      throw new ConfigError(`${file}:${Number.parseInt(place ?? '1', 10)}: ${reasonOf(error)}. Correct the code.`);
    }
    const parsed = shape.safeParse(isObject(exports) ? exports.default : undefined);
    if (parsed.success) return parsed.data;
    const faults = parsed.error.issues.map((issue) => [...issue.path, issue.message].join(' ')).join('; ');
    throw new ConfigError(`${file}:1: ${faults}. Write: export default ${example}`);
  }
}
