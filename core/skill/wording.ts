import { stringify } from 'yaml';
import { z } from 'zod';
import { Part, Table } from '../base/content.ts';
import { isObject, type Json, JsonObject, mapStrings } from '../base/json.ts';
import { markdown } from '../base/markdown.ts';
import { expandText, lookUp, type Scope, textOf } from '../base/template.ts';
import type { Body } from './bodies/body.ts';
import type { Skill } from './skill.ts';

const ProcessOutput = z.strictObject({ exit_code: z.number(), stdout: z.string(), stderr: z.string() });

/** A result in words: by the skill's template, else by its `reply` function, else as it is. */
export function wordResult(skill: Skill, body: Body, args: Json, data: Json): Part[] {
  const template = skill.manifest.reply;
  if (template !== undefined) return fillIn(template, { input: args, output: data, settings: skill.settings });
  if (body.reply) return z.array(Part).parse([body.reply(data, args)].flat());
  // A status of 200 says nothing, and a model takes it for good news.
  return wordData(skill.manifest.http && isObject(data) ? (data.body ?? null) : data);
}

/** The template is Markdown. Values go in after it is read, so that they stay text. */
export function fillIn(template: string, scope: Scope): Part[] {
  const values: Json[] = [];
  const marked = expandText(
    template,
    scope,
    (_, reference) => `\ue000${values.push(lookUp(reference, scope) ?? null) - 1}\ue001`,
  );
  const inline = (value: Json) => ([value].flat().some(isObject) ? outline(value) : textOf(value));
  const fill = (text: string) => text.replace(/\ue000(\d+)\ue001/g, (_, index) => inline(values[index] ?? null));
  return markdown(marked).flatMap((part) => {
    const alone = typeof part === 'string' && /^(.*\n)?\ue000(\d+)\ue001$/s.exec(part);
    const table = alone && tableOf(values[Number(alone[2])] ?? null);
    return table ? [fill(alone[1] ?? '').trimEnd(), { table }] : mapStrings(part, fill);
  });
}

export function wordData(data: Json): Part[] {
  if (data === null) return [];
  if (typeof data !== 'object') return [String(data)];
  if (Array.isArray(data) && data.length === 0) return ['Nothing was found.'];
  const table = tableOf(data);
  if (table) return [{ table }];
  const output = ProcessOutput.safeParse(data).data;
  const blocks = output ? [output.stdout, output.stderr] : [outline(data)];
  return blocks.filter((text) => text.trim()).map((text) => ({ code: text.trimEnd() }));
}

/** A list of flat records. */
function tableOf(data: Json): Table | undefined {
  const records = z.array(JsonObject).min(1).safeParse(data).data;
  const columns = [...new Set(records?.flatMap(Object.keys))];
  const rows = records?.map((record) => columns.map((column) => record[column] ?? null));
  return columns.length > 0 ? Table.safeParse({ columns, rows }).data : undefined;
}

/** Structured data in a form that a person can read. */
export function outline(data: Json): string {
  return isObject(data) && Object.keys(data).length === 0 ? '' : stringify(data, { lineWidth: 0 }).trimEnd();
}
