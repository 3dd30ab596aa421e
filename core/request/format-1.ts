import { z } from 'zod';
import { JsonObject } from '../base/json.ts';
import { Origin } from '../base/surface.ts';
import { Activity } from '../engine/record.ts';
import type { Input, StepKind } from './record.ts';

/** The fields of a request in format 1 that format 2 holds otherwise. */
export const Format1 = z.looseObject({
  format: z.literal(1),
  message: Origin.extend({
    text: z.string(),
    about: z.string().optional(),
    scheduled: z.object({ maker: z.string(), isReminder: z.boolean() }).optional(),
  }),
  basis: z
    .looseObject({ pick: z.looseObject({ skill: z.string(), args: JsonObject.optional() }).optional() })
    .optional(),
  steps: z.record(z.string(), z.looseObject({ frozen: z.unknown().optional() })),
  // Format 1 stored whatever a skill passed as its progress.
  activity: Activity.optional().catch(undefined),
});
type Format1 = z.infer<typeof Format1>;

/** Format 1 held a chat message for every request, and knew steps by their names. */
export function fromFormat1(old: Format1): unknown {
  const { message, steps, ...rest } = old;
  const kinds = Object.entries(steps).map(([path, step]) => [path, { ...step, kind: kindOf(path, step.frozen) }]);
  return { ...rest, format: 2, origin: message, input: inputOf(old), steps: Object.fromEntries(kinds) };
}

function inputOf({ message: { id, text, about, scheduled }, basis }: Format1): Input {
  const action = (['other', 'again', 'next'] as const).find((each) => id.endsWith(`:${each}`));
  if (about && action) return { kind: 'button', action, about, label: text };
  if (!scheduled) return { kind: 'words', text };
  // Format 1 keeps the preface in `basis`.
  const made = { maker: scheduled.maker, preface: [] };
  const { skill, args = {} } = basis?.pick ?? {};
  return skill ? { kind: 'call', skill, args, scheduled: made } : { kind: 'reminder', text, scheduled: made };
}

function kindOf(path: string, frozen: unknown): StepKind {
  if (frozen || path === 'run') return 'call';
  if (path === 'conversation' || path === 'route' || path === 'plan' || path === 'bind') return path;
  return path === 'route/router' ? 'router' : 'other';
}
