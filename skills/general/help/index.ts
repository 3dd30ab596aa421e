import { defineSkill, type Part, z } from 'skillbot';

const Entry = z.object({
  name: z.string(),
  description: z.string(),
  example: z.string().optional(),
  needs_approval: z.boolean(),
});

export default defineSkill({
  output: z.object({
    skills: z.array(Entry),
    unavailable: z.array(z.object({ name: z.string(), reason: z.string() })),
  }),
  async run(_, context) {
    const skills = (await context.skills()).map(({ name, description, examples, needsApproval }) => ({
      name,
      description,
      example: examples[0],
      needs_approval: needsApproval,
    }));
    return { skills, unavailable: await context.unavailable() };
  },
  reply: ({ skills, unavailable }) => [
    'Ask in plain words, or call a skill with !name. You may use:',
    ...skills.map(describe),
    ...(unavailable.length > 0
      ? ['Not set up:', unavailable.map(({ name, reason }) => `• ${name}: ${reason}`).join('\n')]
      : []),
  ],
});

function describe({ name, description, example, needs_approval }: z.infer<typeof Entry>): Part {
  const note = needs_approval ? ' (needs approval)' : '';
  return { line: ['• ', { strong: name }, `: ${description}${note}${example ? `. Try: ${example}` : ''}`] };
}
