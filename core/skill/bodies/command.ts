import { join } from 'shlex';
import { z } from 'zod';
import { JsonObject } from '../../json.ts';
import { SkillError } from '../result.ts';
import { expandVector, referencesIn } from '../template.ts';
import type { Body, Fault } from './body.ts';

const Vector = z.array(z.string());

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

export function commandBody(template: string[]): Pick<Body, 'prepare' | 'run'> {
  return {
    prepare(args, { settings }) {
      const argv = expandVector(template, { input: JsonObject.parse(args), settings: JsonObject.parse(settings) });
      return { action: argv, preview: join(argv) };
    },
    async run(action, { exec, folder }) {
      const argv = Vector.parse(action);
      const result = await exec(argv, { cwd: folder });
      if (result.exit_code === 0) return result;
      throw new SkillError('error', `${argv[0]} exited with code ${result.exit_code}.`, result);
    },
  };
}
