import { z } from 'zod';
import { CHANNEL_ADVICE, isGroup, isId, type SurfaceIds } from '../base/ids.ts';
import { JsonObject, type Path, toJson } from '../base/json.ts';
import { referencesIn, stringsIn } from '../base/template.ts';
import { unknown, type YamlFile } from '../base/yaml-file.ts';
import { CONDITION } from './bodies/condition.ts';
import { SkillName } from './manifest.ts';

/** With the bot's own, these fill one row on every platform. */
const MAX_BUTTONS = 5;
const HOOK_SCOPE = ['event', 'headers'];

export const DoorName = z.string().regex(/^[a-z][a-z0-9_-]{0,31}$/, 'use up to 32 lower-case letters, digits, - and _');

/** By reference, so that it is masked like any other. */
const Secret = z.string().regex(/^\$\{secrets\.\w+\}$/, 'expected ${secrets.NAME}. Put the value in .env');

const Call = z.strictObject({ skill: SkillName, args: JsonObject.default({}) });

/** One entry of the registry's `hooks`. */
export const HookSettings = z.strictObject({
  verify: z.enum(['bearer', 'github', 'standard']),
  secret: Secret,
  channel: z.string(CHANNEL_ADVICE),
  id: z.string().optional(),
  if: z
    .string()
    .regex(CONDITION, 'expected one reference, alone or compared with one value, as in ${event.status} == firing')
    .optional(),
  text: z.string().trim().min(1).optional(),
  run: Call.optional(),
  buttons: z
    .array(Call.extend({ label: z.string().trim().min(1).max(40) }))
    .max(MAX_BUTTONS)
    .default([]),
});
export type HookSettings = z.infer<typeof HookSettings>;

/** One entry of the registry's `clients`. */
export const ClientSettings = z.strictObject({
  token: Secret,
  channel: z.string(CHANNEL_ADVICE).optional(),
  for: z.string().optional(),
});
export type ClientSettings = z.infer<typeof ClientSettings>;

/** The ways in for other programs. */
export interface DoorSettings {
  hooks: Record<string, HookSettings>;
  clients: Record<string, ClientSettings>;
}

export const hasDoors = ({ hooks, clients }: DoorSettings) => Object.keys({ ...hooks, ...clients }).length > 0;

/** Their ids, each with the person that it works for. */
export const programsOf = ({ hooks, clients }: DoorSettings) =>
  new Map<string, string | undefined>([
    ...Object.keys(hooks).map((name): [string, undefined] => [`hook:${name}`, undefined]),
    ...Object.entries(clients).map(([name, client]): [string, string | undefined] => [`client:${name}`, client.for]),
  ]);

/** The calls that a hook makes or offers, with where each is written. */
export const callsOf = (name: string, { run, buttons }: HookSettings) => [
  ...(run ? [{ ...run, path: ['hooks', name, 'run'] }] : []),
  ...buttons.map((button, at) => ({ ...button, path: ['hooks', name, 'buttons', at] })),
];

/** Throws for the first fault that the file alone shows. */
export function checkDoors(source: YamlFile, { hooks, clients }: DoorSettings, surfaces: SurfaceIds[]): void {
  function checkChannel(channel: string | undefined, path: Path): void {
    if (channel !== undefined && !isId(channel, 'channel', surfaces))
      throw source.error([...path, 'channel'], CHANNEL_ADVICE);
  }
  for (const [name, { secret, channel, ...templates }] of Object.entries(hooks)) {
    checkChannel(channel, ['hooks', name]);
    for (const [path, template] of stringsIn(toJson(templates), ['hooks', name])) {
      const roots = referencesIn(template).map((reference) => reference.trim().split('.')[0] ?? '');
      const stranger = roots.find((root) => !HOOK_SCOPE.includes(root));
      if (stranger !== undefined) throw source.error(path, unknown('reference', stranger, HOOK_SCOPE));
    }
    if (templates.id !== undefined && referencesIn(templates.id).length === 0)
      throw source.error(
        ['hooks', name, 'id'],
        'every event would be taken for the first. Refer to the event, as in ${event.id}',
      );
  }
  for (const [name, client] of Object.entries(clients)) {
    checkChannel(client.channel, ['clients', name]);
    if (client.for !== undefined && (!isId(client.for, 'principal', surfaces) || isGroup(client.for)))
      throw source.error(['clients', name, 'for'], 'expected one person’s account, as in PLATFORM:ID');
  }
}
