import { defineSkill, z } from 'skillbot';
import { evaluate } from './evaluate.ts';

export default defineSkill({
  input: z.object({
    expression: z.string().trim().min(1).max(500).describe('arithmetic in digits and symbols, such as (2 + 3) * 4'),
  }),
  output: z.object({
    result: z.union([z.number(), z.string()]),
    approximate: z.boolean().describe('whether the result may differ from the true value by rounding'),
  }),
  run({ expression }) {
    const { digits, approximate } = evaluate(expression);
    // Text where a JSON number would lose digits.
    return { result: String(Number(digits)) === digits ? Number(digits) : digits, approximate };
  },
  reply: ({ result, approximate }, { expression }) => `${expression} ${approximate ? '≈' : '='} ${result}`,
});
