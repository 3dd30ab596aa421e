import { defineSkill, type Trace, type TraceStep } from 'skillbot';

const NOT_STARTED: Record<string, string> = {
  needs_approval: 'it waits for approval',
  needs_input: 'it waits for an answer',
  needs_choice: 'it waits for a choice',
  no_skill: 'I had no skill for it',
};

export default defineSkill({
  async run(_, { history }) {
    const trace = await history.latest();
    return trace ? { request_id: trace.request_id, status: trace.status, words: verdictOn(trace) } : null;
  },
  reply: (data) => data?.words ?? 'There is no request here that you may see.',
});

const flatten = (steps: TraceStep[]): TraceStep[] => steps.flatMap((step) => [step, ...flatten(step.steps)]);

/** From the ledger, and never from what anyone said. */
function verdictOn({ skill: name, status, steps }: Trace): string {
  // A request of several steps has no skill's name.
  const skill = name?.startsWith('(') ? undefined : name;
  const effects = flatten(steps).filter(({ ledger }) => ledger);
  const named = (state: TraceStep['ledger']) =>
    effects
      .filter(({ ledger }) => ledger === state)
      .map(({ call }) => call?.skill)
      .join(', ');
  const done = named('done') ? ` Done so far: ${named('done')}.` : '';
  if (status === 'done') return `Yes, ${skill ?? 'it'} is done.${skill ? '' : done}`;
  if (status === 'running') return `Not yet: it is still running.${done}`;
  if (named('unknown'))
    return `That is unknown: ${named('unknown')} started, and I never learnt how it ended. I will not repeat it by myself.${done}`;
  if (status === 'partial' || done)
    return `Only in part${NOT_STARTED[status] ? `: ${NOT_STARTED[status]}` : ''}.${done}`;
  if (status === 'failed') return `No, ${skill ?? 'it'} failed.`;
  return `No, it was not started: ${NOT_STARTED[status] ?? `it was ${status}`}.`;
}
