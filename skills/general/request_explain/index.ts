import { defineSkill, drawTrace, type Part, type Trace } from 'skillbot';

export default defineSkill({
  run: async (_, { history }) => ({ trace: (await history.latest()) ?? null }),
  reply: ({ trace }) =>
    trace ? explain(trace) : 'There is no request here that you may see. Its sender, its approvers and admins may.',
});

function explain(trace: Trace): Part[] {
  const { skill, routing, status } = trace;
  const last = routing?.layers.at(-1);
  const cause = last ? `${last.layer}: ${last.reason}` : 'it follows from an earlier request, a plan or a schedule';
  return [
    `${skill ? `It went to ${skill}` : 'No skill was chosen'} (${cause}), and stands as ${status}.`,
    { code: drawTrace(trace) },
  ];
}
