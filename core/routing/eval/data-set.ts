import { z } from 'zod';
import { ConfigError } from '../../base/errors.ts';
import { digest, Json, JsonObject, parseJson } from '../../base/json.ts';
import { readText } from '../../base/yaml-file.ts';
import type { Routable } from '../routable.ts';

const Described = z.object({
  name: z.string().min(1),
  group: z.string().default('skills'),
  description: z.string(),
  examples: z.array(z.string()).default([]),
  /** The JSON Schema of its arguments. */
  parameters: JsonObject.optional(),
});
export type Described = z.infer<typeof Described>;

const Case = z.object({
  text: z.string().min(1, 'must not be empty'),
  /** Null when no skill may run. */
  skill: z.string().nullable(),
  /** For each argument, the values that count as right. An empty string among them lets it be left out. */
  args: z.record(z.string(), z.array(Json)).nullish(),
  /** Skills for this case alone. */
  tools: z.array(Described).optional(),
});
export type Case = z.infer<typeof Case>;

export function readSkills(file: string): Described[] {
  const skills = parse(z.array(Described), readText(file), file);
  const twin = skills.find(({ name }, index) => skills.findIndex((other) => other.name === name) < index);
  if (twin) throw new ConfigError(`${file}: two skills are called ${twin.name}. Rename one of them.`);
  return skills;
}

/** `known` are the skills that a case without tools of its own may name. */
export function readCases(file: string, known: string[]): Case[] {
  return readText(file)
    .split('\n')
    .flatMap((line, index) => {
      if (!line.trim()) return [];
      const place = `${file}:${index + 1}`;
      const found = parse(Case, line, place);
      if (found.skill === null || (found.tools?.map((tool) => tool.name) ?? known).includes(found.skill)) return found;
      throw new ConfigError(
        `${place}: there is no skill ${found.skill}. Correct the name, or give its file with --skills.`,
      );
    });
}

function parse<T>(schema: z.ZodType<T>, text: string, place: string): T {
  const value = parseJson(text);
  if (value === undefined)
    throw new ConfigError(`${place}: not valid JSON. Skills are one JSON list, and cases one object a line.`);
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [{ path = [], message = '' } = {}] = parsed.error.issues;
  throw new ConfigError(`${place}: ${[path.join('.'), message].filter(Boolean).join(': ')}.`);
}

/** With the defaults of a skill that declares nothing. */
export function routableOf({ name, group, description, examples, parameters = {} }: Described): Routable {
  return {
    name,
    group,
    effect: 'risky',
    actsUnasked: false,
    patterns: [],
    schema: async () => parameters,
    manifest: { description },
    examples: examples.map((text) => ({ text })),
  };
}

/** The same cases on every run, in an order that owes nothing to the file's. */
export function shuffled(cases: Case[]): Case[] {
  return cases
    .map((each) => ({ each, order: digest(each.text) }))
    .sort((a, b) => (a.order < b.order ? -1 : 1))
    .map(({ each }) => each);
}
