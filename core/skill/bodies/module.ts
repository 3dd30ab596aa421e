import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createJiti } from 'jiti';
import { z } from 'zod';
import * as skillbot from '../../../index.ts';
import { ConfigError, reasonOf } from '../../errors.ts';
import { isObject } from '../../json.ts';
import type { SkillDefinition } from '../define.ts';
import { readText } from '../yaml-file.ts';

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

export function modulesNamed(name: string, folder: string): string[] {
  return ['ts', 'js'].map((extension) => join(folder, `${name}.${extension}`)).filter((file) => existsSync(file));
}

/** Loads TypeScript and JavaScript from any folder, with `skillbot` standing for this very package. */
export class Modules {
  readonly #jiti;

  constructor(cacheFolder: string | false) {
    const options = { virtualModules: { skillbot }, moduleCache: false, interopDefault: false, fsCache: cacheFolder };
    this.#jiti = createJiti(import.meta.url, options);
  }

  definition(file: string): Promise<SkillDefinition> {
    return this.#defaultExport(file, Definition, 'defineSkill({ input, run })');
  }

  schema(file: string): Promise<z.ZodType> {
    return this.#defaultExport(file, Schema, 'z.strictObject({ ... })');
  }

  async #defaultExport<T>(file: string, shape: z.ZodType<T>, example: string): Promise<T> {
    let exports: unknown;
    try {
      // Left to itself, jiti hands plain JavaScript to Node, which would never load it a second time.
      exports = await this.#jiti.evalModule(readText(file), { filename: file, async: true, forceTranspile: true });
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
