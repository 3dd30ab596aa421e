import { z } from 'zod';
import { Effect, ruleFields } from '../../policy/rules.ts';
import { Manifest } from '../manifest.ts';

/** Short, since it begins the name of each of its skills. */
export const SourceName = z.string().regex(/^[a-z][a-z0-9]{0,15}$/, 'use up to 16 lower-case letters and digits');

const Address = z.url({ protocol: /^https?$/, error: 'expected an http or https address' });

/** These hold for each skill of a source. */
export const SharedKeys = Manifest.pick({ channels: true, private: true, timeout: true, internal: true }).extend({
  effect: Effect.optional(),
  allow: ruleFields.allow,
  approval: ruleFields.approval,
});

const SourceSettings = SharedKeys.extend({
  description: z.string().optional(),
  headers: z.record(z.string(), z.string()).optional(),
  include: z.array(z.string()).optional(),
  exclude: z.array(z.string()).optional(),
});
export type SourceSettings = z.infer<typeof SourceSettings>;

/** One entry of the registry's `mcp`. */
export const ServerSettings = SourceSettings.extend({
  command: z.array(z.string()).min(1).optional(),
  env: z.record(z.string(), z.string()).optional(),
  url: Address.optional(),
  sandbox: ruleFields.sandbox,
}).refine(({ command, url }) => Boolean(command) !== Boolean(url), 'give either command or url');
export type ServerSettings = z.infer<typeof ServerSettings>;

/** One entry of the registry's `openapi`. */
export const ApiSettings = SourceSettings.extend({
  spec: z.string().regex(/^(?!\w+:\/\/)/, 'expected the path of a file. Download it, since nothing is fetched'),
  url: Address,
});
export type ApiSettings = z.infer<typeof ApiSettings>;
