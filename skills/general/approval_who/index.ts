import { defineSkill, type Holders, type Part, type Permission, request, type Span, z } from 'skillbot';

const MAX_NAMED = 8;
const MAX_ENTRIES = 8;
const MAX_TITLES = 3;

/** The words of the question itself, which say nothing of what it is about. */
const ASKING =
  /\b(?:approv\w*|authori[sz]\w*|sign(?:s|ing)?[ -]off|okay|ok|permission|need\w*|requir\w*|allowed|able|ask|people|many|else|anyone(?:['’]s)?|someone|whose|kind|things?)\b|审批|批准|需要|可以|操作|谁/giu;

export default defineSkill({
  input: z.object({ question: request().default('') }),
  run: async ({ question }, context) => ({ permissions: await context.permissions(question.replace(ASKING, ' ')) }),
  reply({ permissions }) {
    const skills = [...new Set(permissions.map(({ skill }) => skill))];
    if (skills.length === 0) return 'I cannot tell which action you mean. Say "help" to see what I can do.';
    // Skills with the same terms share an entry.
    const alike = new Map<string, Permission[][]>();
    for (const own of skills.map((name) => permissions.filter(({ skill }) => skill === name))) {
      const key = JSON.stringify(own.map(({ when, allow, approval }) => [when, allow, approval]));
      alike.set(key, [...(alike.get(key) ?? []), own]);
    }
    const listed = [...alike.values()].slice(0, MAX_ENTRIES).flatMap(describe);
    return alike.size > MAX_ENTRIES ? [...listed, 'There are more. Ask about one action.'] : listed;
  },
});

function describe(skills: Permission[][]): Part[] {
  const titles = skills.slice(0, MAX_TITLES).map(([first]) => ({ strong: first?.title ?? '' }));
  const heading = [
    ...either(titles, '; '),
    skills.length > MAX_TITLES ? ` and ${skills.length - MAX_TITLES} more` : '',
  ];
  const [cases = []] = skills;
  const [only, another] = cases;
  if (only && !another && !only.when) return [{ line: [...heading, ': ', ...termsOf(only)] }];
  const lines = cases.map((each) => ({
    line: [each.when ? `• If ${each.when}: ` : '• Otherwise: ', ...termsOf(each)],
  }));
  return [{ line: heading }, ...lines];
}

function termsOf({ allow, approval }: Permission): Span[] {
  const askers = either(
    allow.map((name) => (name.includes(':') ? { person: name } : name)),
    ' or ',
  );
  const asking: Span[] = allow.includes('everyone')
    ? []
    : allow.length > 0
      ? [' Only ', ...askers, ' may ask.']
      : [' Nobody may ask.'];
  if (!approval) return ['needs no approval.', ...asking];
  const { count, self, escalation } = approval;
  return [
    `needs ${count > 1 ? `${count} approvals` : 'approval'} from `,
    ...named(approval),
    self ? '.' : ', not counting the requester.',
    ...(escalation ? [` After ${spanOf(escalation.minutes)}, `, ...named(escalation), ' may decide as well.'] : []),
    ...asking,
  ];
}

const spanOf = (minutes: number) => (Number.isInteger(minutes) ? `${minutes} min` : `${Math.round(minutes * 60)} s`);

const either = (spans: Span[], word: string) => spans.flatMap((span, at) => (at > 0 ? [word, span] : [span]));

function named({ roles, people }: Holders): Span[] {
  const some = [
    ...either(
      people.slice(0, MAX_NAMED).map((person) => ({ person })),
      ', ',
    ),
    people.length > MAX_NAMED ? ', …' : '',
  ];
  if (people.length === 0) return [roles.join(' or ') || 'a group whose members I cannot list'];
  return roles.length > 0 ? [`${roles.join(' or ')} (`, ...some, ')'] : some;
}
