import { join } from 'shlex';
import { JsonObject } from '../../base/json.ts';
import { propertiesOf, takesFiles } from '../../base/shape.ts';
import { SkillError } from '../../base/skill-error.ts';
import { expandVector, referencesIn } from '../../base/template.ts';
import type { SkillContext } from '../define.ts';
import type { Body, Fault } from './body.ts';

export function commandFaults(template: string[]): Fault[] {
  return template.flatMap((item, index) => {
    const uses = (root: string) => referencesIn(item).some((reference) => reference.trim().startsWith(root));
    const path = ['command', index];
    if (uses('secrets')) {
      return { path, problem: 'arguments are visible to other processes. Read the secret from the environment' };
    }
    return index === 0 && uses('input') ? { path, problem: 'the program cannot come from the input. Name it' } : [];
  });
}

/** The arguments, with each file's name turned into its real path. */
export async function withPaths(args: JsonObject, schema: JsonObject, { files }: SkillContext): Promise<JsonObject> {
  const located = { ...args };
  for (const [name, field] of propertiesOf(schema)) {
    const value = args[name];
    if (!takesFiles(field) || value === undefined) continue;
    located[name] = Array.isArray(value)
      ? await Promise.all(value.map((each) => files.resolve(`${each}`)))
      : await files.resolve(`${value}`);
  }
  return located;
}

/** The action is the arguments. One that names a file becomes its real path only as the command starts. */
export function commandBody(template: string[], schema: JsonObject): Pick<Body, 'prepare' | 'run'> {
  const vectorOf = (input: JsonObject, { settings }: SkillContext) =>
    expandVector(template, { input, settings: JsonObject.parse(settings) });
  return {
    async prepare(given, context) {
      const args = JsonObject.parse(given);
      await withPaths(args, schema, context);
      return { action: args, preview: join(vectorOf(args, context)) };
    },
    async run(args, context) {
      const { exec, folder } = context;
      const argv = vectorOf(await withPaths(JsonObject.parse(args), schema, context), context);
      const result = await exec(argv, { cwd: folder });
      if (result.exit_code === 0) return result;
      throw new SkillError('error', `${argv[0]} exited with code ${result.exit_code}.`, result);
    },
  };
}
