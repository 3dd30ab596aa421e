import { z } from 'zod';
import { Duration, milliseconds } from '../base/duration.ts';
import { Json, JsonObject } from '../base/json.ts';
import { ApprovalSetting, Effect } from '../policy/rules.ts';

import { Agent } from './bodies/agent.ts';
import { ChainStep } from './bodies/chain.ts';

const MAX_CHAIN_STEPS = 20;
const DAY_MS = 86_400_000;

export const MAX_NAME_LENGTH = 64;

export const SkillName = z
  .string()
  .regex(/^[a-z][a-z0-9_]{0,63}$/, 'use up to 64 lower-case letters, digits and underscores, starting with a letter');

const Words = z.string().trim().min(1, 'must not be empty');
/** A list, or a reference to one such as `${settings.roots}`. */
const List = z.union([z.array(z.string()), z.string()]);

const Messages = z.array(z.union([Words, z.strictObject({ text: Words, args: JsonObject.optional() })]));

const Pattern = z.string().superRefine((source, context) => {
  try {
    compilePattern(source);
  } catch (error) {
    context.addIssue({ code: 'custom', message: `not a regular expression: ${String(error).split(': ').at(-1)}` });
  }
});

export const compilePattern = (source: string) => new RegExp(`^(?:${source})$`, 'isu');

export const HttpTemplate = z.strictObject({
  method: z
    .string()
    .toUpperCase()
    .pipe(z.enum(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE']))
    .default('GET'),
  url: z.string(),
  headers: z.record(z.string(), z.string()).optional(),
  body: Json.optional(),
});
export type HttpTemplate = z.infer<typeof HttpTemplate>;

/** Where a manifest holds text that may look like a number. */
export const TEXT_PATHS = [['version'], ['keywords'], ['command'], ['script'], ['http', 'headers']];

/** `skill.yaml`. No key has a default here, so that the registry's keys can be laid over it. */
export const Manifest = z.strictObject({
  name: SkillName,
  description: Words,
  title: Words.optional(),
  version: z.string().optional(),
  author: z.string().optional(),
  tags: z.array(z.string()).optional(),
  group: Words.optional(),
  when: Words.optional(),
  not_when: Words.optional(),
  examples: Messages.optional(),
  cases: Messages.optional(),
  keywords: z.array(Words).optional(),
  patterns: z.array(Pattern).optional(),
  priority: z.number().optional(),
  defers: z.boolean().optional(),
  consulted: z.string().optional(),
  conflicts_with: z.array(SkillName).optional(),
  slash: z
    .string()
    .regex(/^[a-z0-9_-]{1,31}$/, 'use up to 31 lower-case letters, digits, - and _, without the slash')
    .optional(),
  effect: Effect.optional(),
  idempotent: z.boolean().optional(),
  internal: z.boolean().optional(),
  private: z.boolean().optional(),
  allow: z.array(z.string()).optional(),
  channels: z.array(z.string('expected a channel’s id with its platform in front')).optional(),
  approval: z
    .union([z.boolean().refine(Boolean, 'only the registry can waive an approval'), ApprovalSetting])
    .optional(),
  cache: Duration.optional(),
  breaker: z.boolean().optional(),
  timeout: Duration.refine((text) => milliseconds(text) <= DAY_MS, 'must be at most 1d').optional(),
  memory_mb: z.int().min(16).optional(),
  requires: z
    .strictObject({
      programs: z.array(Words).optional(),
      settings: z.array(Words).optional(),
      skills: z.array(SkillName).optional(),
      model: z.boolean().optional(),
      sandbox: z.boolean().optional(),
    })
    .optional(),
  access: z
    .strictObject({
      secrets: z.array(Words).optional(),
      read: List.optional(),
      write: List.optional(),
      hosts: List.optional(),
      channels: List.optional(),
      network: z.union([z.boolean(), z.string().regex(/^\$\{/, 'expected true, false or a setting')]).optional(),
      machine: z.boolean().optional(),
      memory: z.boolean().optional(),
      schedules: z.boolean().optional(),
      history: z.boolean().optional(),
    })
    .optional(),
  fallback: z.partialRecord(z.enum(['not_found', 'permission', 'timeout', 'unavailable']), SkillName).optional(),
  settings: JsonObject.optional(),
  input: JsonObject.optional(),
  output: JsonObject.optional(),
  http: HttpTemplate.optional(),
  command: z.array(z.string()).min(1).optional(),
  script: z.union([Words, z.array(z.string()).min(1)]).optional(),
  steps: z.array(ChainStep).min(1).max(MAX_CHAIN_STEPS).optional(),
  agent: Agent.optional(),
  reply: z.string().optional(),
  next: z.strictObject({ skill: SkillName, label: Words.max(40) }).optional(),
});
export type Manifest = z.infer<typeof Manifest>;
