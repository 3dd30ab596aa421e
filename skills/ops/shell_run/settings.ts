import { ruleFields, z } from 'skillbot';
import { faultIn } from './pattern.ts';

const Pattern = z.string().superRefine((pattern, context) => {
  const message = faultIn(pattern);
  if (message) context.addIssue({ code: 'custom', message });
});

export default z.strictObject({
  roots: z.array(z.string()).default([]),
  network: z.boolean().default(false),
  commands: z.array(z.union([Pattern, z.strictObject({ run: Pattern, ...ruleFields })])).default([]),
});
