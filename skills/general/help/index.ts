import { defineSkill, labelFor, type Part, type SkillSummary, type Span, z } from 'skillbot';

/** More skills than this are summed up by group. */
const MAX_LISTED = 8;
const MAX_GROUPS = 12;
const MAX_MATCHES = 15;
const EXAMPLES_OF_A_GROUP = 3;
const EVERYTHING = /^(all|everything)$/i;

const Entry = z.object({
  name: z.string(),
  group: z.string(),
  description: z.string(),
  example: z.string().optional(),
  needs_approval: z.boolean(),
  always_needs_approval: z.boolean(),
  is_built_in: z.boolean(),
});
type Entry = z.infer<typeof Entry>;

export default defineSkill({
  input: z.object({ topic: z.string().optional().describe('what the help is to be about, if the message says') }),
  output: z.object({
    skills: z.array(Entry),
    unavailable: z.array(z.object({ name: z.string(), reason: z.string() })),
    is_narrowed: z.boolean(),
    is_unknown: z.boolean().describe('whether nothing is about the topic'),
  }),
  async run({ topic = '' }, context) {
    const [all, withheld] = [await context.skills(), await context.unavailable()];
    const found = EVERYTHING.test(topic) ? all : await context.skills(topic);
    const missing = withheld.filter(({ name }) => topic && name.includes(topic.toLowerCase()));
    const isUnknown = topic !== '' && found.length + missing.length === 0;
    const isNarrowed = found.length < all.length && !isUnknown;
    const teamFirst = all.toSorted((a, b) => Number(a.isBuiltIn) - Number(b.isBuiltIn));
    return {
      skills: (isNarrowed ? found : teamFirst).map(entryOf),
      unavailable: isNarrowed ? missing : withheld,
      is_narrowed: isNarrowed,
      is_unknown: isUnknown,
    };
  },
  reply({ skills, unavailable, is_narrowed, is_unknown }, { topic = '' }) {
    const reasons = unavailable.map(({ name, reason }) => `• ${name} is not set up: ${reason}`);
    if (EVERYTHING.test(topic)) return [...[...byGroup(skills)].flatMap(describeGroup), ...reasons];
    if (is_narrowed) {
      const more =
        skills.length > MAX_MATCHES ? [`There are ${skills.length - MAX_MATCHES} more. Try a narrower topic.`] : [];
      return [...skills.slice(0, MAX_MATCHES).map(describe), ...more, ...reasons];
    }
    const names = unavailable.map(({ name }) => name).join(', ');
    return [
      `${is_unknown ? `I found no skill for “${topic}”. ` : ''}Ask me in plain words. For example:`,
      ...overview(skills),
      { note: [`Say "help with" and a topic for more, or "help all".${names && ` Not set up: ${names}.`}`] },
    ];
  },
});

const entryOf = ({ name, group, description, examples, ...terms }: SkillSummary): Entry => ({
  name,
  group,
  description,
  example: examples[0],
  needs_approval: terms.needsApproval,
  always_needs_approval: terms.alwaysNeedsApproval,
  is_built_in: terms.isBuiltIn,
});

function byGroup(skills: Entry[]): Map<string, Entry[]> {
  const groups = new Map<string, Entry[]>();
  for (const skill of skills) groups.set(skill.group, [...(groups.get(skill.group) ?? []), skill]);
  return groups;
}

const approvalOf = ({ needs_approval, always_needs_approval }: Entry) =>
  needs_approval ? ` (${always_needs_approval ? 'needs' : 'may need'} approval)` : '';

function describe(skill: Entry): Part {
  const { name, description, example } = skill;
  const sample: Span[] = example ? [`: “${example}” or `] : [': '];
  return { line: ['• ', { strong: description }, approvalOf(skill), ...sample, { mono: `!${name}` }] };
}

const describeGroup = ([group, skills]: [string, Entry[]]): Part[] => [`${labelFor(group)}:`, ...skills.map(describe)];

/** The team's own skills, and the built-in ones in a word. Without any of its own, those get the room. */
function overview(skills: Entry[]): Part[] {
  const own = skills.filter(({ is_built_in }) => !is_built_in);
  const groups = [...byGroup(own.length > 0 ? own : skills)];
  const shown = groups.slice(0, MAX_GROUPS);
  const isListed = own.length > 0 && own.length <= MAX_LISTED;
  const rest = [...byGroup(skills).keys()].filter((group) =>
    isListed ? !byGroup(own).has(group) : !shown.some(([name]) => name === group),
  );
  const others = rest.slice(0, 2 * MAX_GROUPS).join(', ') + (rest.length > 2 * MAX_GROUPS ? ', …' : '');
  return [
    ...(isListed ? groups.flatMap(([, members]) => members.map(describe)) : shown.map(sumUp)),
    ...(others ? [{ line: ['• ', { strong: 'Also' }, `: ${others}`] }] : []),
  ];
}

/** A spread of its examples, and not the first three, which tend to be alike. */
function sumUp([group, skills]: [string, Entry[]]): Part {
  const step = Math.ceil(skills.length / EXAMPLES_OF_A_GROUP);
  const samples = skills.filter((_, at) => at % step === 0);
  const listed = (guarded: boolean) =>
    samples
      .filter(({ needs_approval }) => needs_approval === guarded)
      .map(({ example, description }) => (example ? `“${example}”` : description))
      .join(', ');
  const words = [listed(false), listed(true) && `with approval ${listed(true)}`].filter(Boolean).join('; ');
  return { line: ['• ', { strong: labelFor(group) }, `: ${words}`] };
}
