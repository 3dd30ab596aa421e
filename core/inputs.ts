import { z } from 'zod';
import { Attachment } from './base/content.ts';
import { ConfigError } from './base/errors.ts';
import { JsonObject } from './base/json.ts';

// What a program passes to the face is checked here: it may be plain JavaScript, and a misspelt `id` would repeat
// effects.

export const Name = z.string().min(1);

const Asker = z.strictObject({
  user: Name,
  /** With the same one again, nothing is repeated. */
  id: Name.optional(),
  /** The requests of one thread run in order. */
  thread: Name.optional(),
  channel: Name.optional(),
  attachments: z.array(Attachment).optional(),
  sentAt: z.number().optional(),
});
export type Asker = z.input<typeof Asker>;

export const Words = Asker.extend({ text: z.string().trim() });
export const TypedCall = Asker.extend({
  skill: Name,
  args: z
    .custom<object>()
    .default({})
    .transform((args): unknown => args)
    .pipe(JsonObject),
});
export const Reply = z.strictObject({ user: Name, value: z.string() });

export function checked<Schema extends z.ZodType>(
  schema: Schema,
  value: z.input<Schema>,
  what: string,
): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const faults = error.issues.map(({ path, message }) => `${[what, ...path.map(String)].join('.')}: ${message}`);
  throw new ConfigError(faults.join('\n'));
}
