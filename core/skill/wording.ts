import { z } from 'zod';
import { Part } from '../base/content.ts';
import { isObject, type Json, mapStrings } from '../base/json.ts';
import { markdown } from '../base/markdown.ts';
import { expandText, lookUp, type Scope, textOf } from '../base/template.ts';
import type { Body } from './bodies/body.ts';
import { outline, showData } from './show-data.ts';
import type { Skill } from './skill.ts';

const Parts = z.array(Part);

/** A result in words, by the skill's template or else its `reply` function. Undefined if it has neither. */
export function wordResult(skill: Skill, body: Body, args: Json, data: Json): Part[] | undefined {
  const template = skill.manifest.reply;
  if (template !== undefined) return fillIn(template, { input: args, output: data, settings: skill.settings });
  return body.reply && Parts.parse([body.reply(data, args)].flat());
}

const MARK = /\ue000(\d+)\ue001/g;

/** The template is Markdown. Values go in after it is read, so that they stay text. */
export function fillIn(template: string, scope: Scope): Part[] {
  const values: Json[] = [];
  const marked = expandText(
    template,
    scope,
    (_, reference) => `\ue000${values.push(lookUp(reference, scope) ?? null) - 1}\ue001`,
  );
  const hasRecords = (value: Json) => [value].flat().some(isObject);
  const inline = (value: Json) => (hasRecords(value) ? outline(value) : textOf(value));
  const fill = (text: string) => text.replace(MARK, (_, index) => inline(values[index] ?? null));
  // Records that have a line to themselves are shown as they would be with no template, unless that is in a fence.
  const parts: Part[] = [];
  const lines: string[] = [];
  const flush = () => parts.push(...mapStrings(markdown(lines.splice(0).join('\n')), fill));
  let isFenced = false;
  for (const line of marked.split('\n')) {
    const value = /^\ue000\d+\ue001$/.test(line) ? (values[Number(line.slice(1, -1))] ?? null) : null;
    if (/^\s*(```|~~~)/.test(line)) isFenced = !isFenced;
    if (isFenced || !hasRecords(value)) lines.push(line);
    else {
      flush();
      parts.push(...showData(value));
    }
  }
  flush();
  return parts;
}
