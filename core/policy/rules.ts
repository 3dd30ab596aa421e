import { z } from 'zod';
import { Duration, milliseconds } from '../base/duration.ts';
import { isObject, type Path } from '../base/json.ts';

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
});

/** Spread into a settings schema to let the operator set permissions for one entry, such as one command. */
export const ruleFields = {
  allow: z.array(z.string()).optional(),
  approval: z.union([z.boolean(), ApprovalSetting]).optional(),
  sandbox: z.boolean().optional(),
};
export const Rule = z.object(ruleFields);
export type Rule = z.infer<typeof Rule>;

export const Approval = z.object({
  by: z.array(z.string()),
  count: z.number(),
  self: z.boolean(),
  expiresMs: z.number(),
});
export type Approval = z.infer<typeof Approval>;

/** An entry's rule refines the skill's, key by key. */
export function approvalOf(...settings: Rule['approval'][]): Approval {
  const merged: z.infer<typeof ApprovalSetting> = Object.assign({}, ...settings.filter(isObject));
  const { by = ['admin'], count = 1, self = count === 1, expires = '1h' } = merged;
  return { by, count, self, expiresMs: milliseconds(expires) };
}

/** Every rule written anywhere in these settings, with where it stands. */
export function rulesIn(value: unknown, path: Path = []): { rule: Rule; path: Path }[] {
  if (typeof value !== 'object' || value === null) return [];
  const rule = Object.keys(ruleFields).some((key) => key in value) ? Rule.safeParse(value).data : undefined;
  const nested = Object.entries(value).flatMap(([key, item]) => rulesIn(item, [...path, key]));
  return rule ? [{ rule, path }, ...nested] : nested;
}
