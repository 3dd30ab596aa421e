import { z } from 'zod';
import { JsonObject } from '../../base/json.ts';

const FixedCall = z.strictObject({ skill: z.string(), args: JsonObject.default({}) });
export type FixedCall = z.infer<typeof FixedCall>;

export const Agent = z.strictObject({
  /** A file in the skill's folder. Default: `prompt.md`. */
  prompt: z.string().optional(),
  /** Those that the model may choose. */
  skills: z.array(z.string()).optional(),
  /** Called by code before the model's first turn, if the input has what it refers to. */
  first: FixedCall.optional(),
  /** Called by code with the model's result. */
  last: FixedCall.optional(),
  /** The model is shown the request's thread, unless `first` was called. */
  thread: z.boolean().optional(),
  max_steps: z.int().min(1).optional(),
  model: z.string().optional(),
  temperature: z.number().optional(),
  seed: z.int().optional(),
});
export type Agent = z.infer<typeof Agent>;
