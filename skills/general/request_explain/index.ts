import { defineSkill, type Part, type Span, type Trace, type TraceStep } from 'skillbot';

const HOW: Record<string, string> = {
  explicit: 'You named it',
  rules: 'The message fits one of its patterns or examples',
  recall: 'The message is most like its examples',
  model: 'The model chose it',
};

export default defineSkill({
  run: async (_, { history }) => ({ trace: (await history.latest()) ?? null }),
  reply: ({ trace }) =>
    trace ? explain(trace) : 'There is no request here that you may see. Its sender, its approvers and admins may.',
});

const flatten = (steps: TraceStep[]): TraceStep[] => steps.flatMap((step) => [step, ...flatten(step.steps)]);
const fields = (values: Record<string, Span | Span[] | null>): Part => ({
  fields: Object.entries(values).flatMap(([label, value]) =>
    value && [value].flat().length > 0 ? { label, value } : [],
  ),
});

function explain({ request_id, text, user, routing, status, steps, output }: Trace): Part[] {
  const all = flatten(steps);
  const last = routing?.layers.at(-1);
  const isChosen = all.some(
    ({ kind, questions }) => kind === 'route' && questions.some(({ answers }) => answers.length > 0),
  );
  const cause = last
    ? `${HOW[last.layer]}${last.layer === 'model' ? ` (${last.reason})` : ''}`
    : 'It is a command, a follow-up or a schedule';
  const decisions = all
    .flatMap(({ questions }) => questions.flatMap(({ kind, answers }) => (kind === 'approval' ? answers : [])))
    .flatMap(({ user: person, value }, at): Span[] => [at > 0 ? ', ' : '', { person }, ` (${value})`]);
  const calls = all.flatMap(({ call }) => (call ? describe(call) : []));
  return [
    fields({ Message: text, From: { person: user }, Why: isChosen ? 'The person chose it' : cause }),
    ...(calls.length > 0 ? calls : ['No skill was run.']),
    fields({
      'Decided by': decisions,
      Outcome: status.replace('_', ' '),
      Reply: output?.replaceAll('\n', ' · ') ?? null,
    }),
    { note: [`For every step: skillbot trace ${request_id}`] },
  ];
}

function describe({ skill, title, args, effect, allow, approval }: NonNullable<TraceStep['call']>): Part {
  // A step whose values may not be shown here has no title of its own.
  const values = Object.entries(title === skill ? {} : Object(args)).map(
    ([name, value]) => `${name} ${JSON.stringify(value)}`,
  );
  return fields({
    Skill: [{ mono: skill }, values.length > 0 ? ` with ${values.join(', ')}` : ''],
    Rule: `${effect}, open to ${allow.join(' or ')}${approval ? `, approval by ${approval}` : ''}`,
  });
}
