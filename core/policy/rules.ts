import { z } from 'zod';
import { Duration, milliseconds } from '../base/duration.ts';
import { isObject, Json, type Path } from '../base/json.ts';

/** From least to most consequential. */
export const Effect = z.enum(['pure', 'read', 'write', 'risky']);
export type Effect = z.infer<typeof Effect>;

export const hasEffects = (effect: Effect) => effect === 'write' || effect === 'risky';

export function strongest(a: Effect, b: Effect): Effect {
  return Effect.options.indexOf(a) > Effect.options.indexOf(b) ? a : b;
}

export const ApprovalSetting = z.strictObject({
  by: z.array(z.string()).optional(),
  count: z.int().min(1).optional(),
  self: z.boolean().optional(),
  expires: Duration.optional(),
  escalate: z.strictObject({ after: Duration, to: z.array(z.string()).optional() }).optional(),
});

/** Spread into a settings schema to let the operator set permissions for one entry, such as one command. */
export const ruleFields = {
  allow: z.array(z.string()).optional(),
  approval: z.union([z.boolean(), ApprovalSetting]).optional(),
  sandbox: z.boolean().optional(),
};
export const Rule = z.object(ruleFields);
export type Rule = z.infer<typeof Rule>;

/** One of a skill's `rules`. `when` gives, by argument, a value, a list of values or a JSON Schema. */
export const ArgumentRule = z.strictObject({ when: z.record(z.string(), Json).optional(), ...ruleFields });
export type ArgumentRule = z.infer<typeof ArgumentRule>;

export const Approval = z.object({
  by: z.array(z.string()),
  count: z.number(),
  self: z.boolean(),
  expiresMs: z.number(),
  escalate: z.object({ afterMs: z.number(), to: z.array(z.string()) }).optional(),
});
export type Approval = z.infer<typeof Approval>;

/** A later setting refines the earlier ones, key by key. */
export function approvalOf(...settings: Rule['approval'][]): Approval {
  const merged: z.infer<typeof ApprovalSetting> = Object.assign({}, ...settings.filter(isObject));
  const { by = ['admin'], count = 1, self = count === 1, expires = '1h', escalate } = merged;
  const later = escalate && { escalate: { afterMs: milliseconds(escalate.after), to: escalate.to ?? [] } };
  return { by, count, self, expiresMs: milliseconds(expires), ...later };
}

/** Every rule written anywhere in these settings, with where it stands. */
export function rulesIn(value: unknown, path: Path = []): { rule: Rule; path: Path }[] {
  if (typeof value !== 'object' || value === null) return [];
  const rule = Object.keys(ruleFields).some((key) => key in value) ? Rule.safeParse(value).data : undefined;
  const nested = Object.entries(value).flatMap(([key, item]) => rulesIn(item, [...path, key]));
  return rule ? [{ rule, path }, ...nested] : nested;
}
