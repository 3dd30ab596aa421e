import { z } from 'zod';
import { Effect, ruleFields } from '../../policy/rules.ts';
import { Manifest } from '../manifest.ts';

/** Short, since it begins the name of each of its tools. */
export const ServerName = z.string().regex(/^[a-z][a-z0-9]{0,15}$/, 'use up to 16 lower-case letters and digits');

/** One entry of the registry's `mcp`. Its keys for skills hold for each of its tools. */
export const ServerSettings = Manifest.pick({ channels: true, private: true, timeout: true })
  .extend({
    description: z.string().optional(),
    command: z.array(z.string()).min(1).optional(),
    env: z.record(z.string(), z.string()).optional(),
    url: z.url({ protocol: /^https?$/, error: 'expected an http or https address' }).optional(),
    headers: z.record(z.string(), z.string()).optional(),
    include: z.array(z.string()).optional(),
    exclude: z.array(z.string()).optional(),
    effect: Effect.optional(),
    allow: ruleFields.allow,
    approval: ruleFields.approval,
    sandbox: ruleFields.sandbox,
  })
  .refine(({ command, url }) => Boolean(command) !== Boolean(url), 'give either command or url');
export type ServerSettings = z.infer<typeof ServerSettings>;
