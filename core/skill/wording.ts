import { stringify } from 'yaml';
import { z } from 'zod';
import { Part } from '../content.ts';
import { isObject, type Json } from '../json.ts';
import type { Body } from './bodies/body.ts';
import type { Skill } from './skill.ts';
import { expandText } from './template.ts';

const ProcessOutput = z.strictObject({ exit_code: z.number(), stdout: z.string(), stderr: z.string() });

/** A result in words: by the skill's template, else by its `reply` function, else as it is. */
export function wordResult(skill: Skill, body: Body, args: Json, data: Json): Part[] {
  const template = skill.manifest.reply;
  if (template !== undefined) return [expandText(template, { input: args, output: data, settings: skill.settings })];
  return body.reply ? z.array(Part).parse([body.reply(data, args)].flat()) : wordData(data);
}

export function wordData(data: Json): Part[] {
  if (data === null) return [];
  if (typeof data !== 'object') return [String(data)];
  const output = ProcessOutput.safeParse(data).data;
  const blocks = output ? [output.stdout, output.stderr] : [outline(data)];
  return blocks.filter((text) => text.trim()).map((text) => ({ code: text.trimEnd() }));
}

/** Structured data in a form that a person can read. */
export function outline(data: Json): string {
  return isObject(data) && Object.keys(data).length === 0 ? '' : stringify(data, { lineWidth: 0 }).trimEnd();
}
