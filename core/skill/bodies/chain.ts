import { z } from 'zod';
import { isObject, Json, JsonObject } from '../../base/json.ts';
import { referencesIn } from '../../base/template.ts';
import { CONDITION } from './condition.ts';

const StepId = z.string().regex(/^[a-z][a-z0-9_]*$/, 'use lower-case letters, digits and underscores');

export const ChainStep = z
  .strictObject({
    id: StepId,
    skill: z.string().optional(),
    args: JsonObject.optional(),
    /** A question to the requester, whose result is `answer`. */
    ask: z.string().optional(),
    options: z.array(z.coerce.string()).min(1).max(7).optional(),
    if: z
      .string()
      .regex(
        CONDITION,
        'write a reference, alone or with ==, !=, <, <=, >, >= or contains and one value, in quotes if it has "and" or "or" in it',
      )
      .optional(),
    after: z.array(StepId).optional(),
    /** Later steps may use its result even if it is partial. */
    allow_partial: z.boolean().optional(),
  })
  .refine((step) => (step.skill === undefined) !== (step.ask === undefined), 'give either skill or ask');
export type ChainStep = z.infer<typeof ChainStep>;

export function referencesOf(value: unknown): string[][] {
  const parsed = Json.safeParse(value).data;
  if (typeof parsed === 'string') return referencesIn(parsed).map((reference) => reference.trim().split('.'));
  return Array.isArray(parsed) || isObject(parsed) ? Object.values(parsed).flatMap(referencesOf) : [];
}

/** The ids of the steps whose results these templates use. */
export const stepsUsedIn = (...templates: unknown[]) =>
  templates.flatMap(referencesOf).flatMap(([root, id]) => (root === 'steps' && id ? id : []));
