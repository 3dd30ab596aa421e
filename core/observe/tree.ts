import { visible } from '../base/content.ts';
import type { Trace, TraceQuestion, TraceStep } from '../base/trace.ts';

interface Node {
  label: string;
  children?: Node[];
}

const time = (at: number) => new Date(at).toISOString().slice(0, 19).replace('T', ' ');
const leaves = (...labels: (string | false | null)[]): Node[] => labels.flatMap((label) => (label ? { label } : []));

export function drawTrace(trace: Trace): string {
  const { request_id, status, at, user, text, routing, steps, output, ms, tokens } = trace;
  const layers = routing?.layers.map(({ layer, reason }) => `${layer}: ${reason}`) ?? [];
  const candidates = routing?.candidates
    .map(({ skill, score }) => `${skill}${score === null ? '' : ` ${score}`}`)
    .join(', ');
  const why = leaves(...layers, routing && `verdict: ${routing.verdict}${candidates ? ` (${candidates})` : ''}`);
  const children = [
    ...leaves(`${user} at ${time(at)} UTC: ${text}`),
    ...steps.map((step) => stepNode(step, why)),
    ...leaves(output && `reply: ${output}`),
  ];
  return draw({ label: `${request_id}: ${status}, ${ms} ms of work, ${tokens} tokens`, children }, '', '').join('\n');
}

function stepNode(step: TraceStep, why: Node[]): Node {
  const { id, state, states, ms, tokens, call, remarks, questions, output, error, steps } = step;
  const course = states.some((each) => each.state === 'waiting') ? states.map((each) => each.state).join(' → ') : state;
  const figures = [course, ms !== null && `${ms} ms`, tokens > 0 && `${tokens} tokens`].filter(Boolean).join(', ');
  const rule =
    call &&
    `${call.effect}, open to ${call.allow.join(' or ')}${call.approval ? `, approval by ${call.approval}` : ''}`;
  return {
    label: `${id}${call ? ` ${call.skill} ${call.version}` : ''} [${figures}]`,
    children: [
      ...(step.kind === 'router' ? why : []),
      ...leaves(call && `arguments: ${JSON.stringify(call.args)}`, rule && `rule: ${rule}`),
      ...steps.map((inner) => stepNode(inner, why)),
      ...questions.map(questionNode),
      ...leaves(...remarks, error && `error: ${error}`, !error && output && `output: ${output}`),
    ],
  };
}

function questionNode({ kind, state, for: who, answers }: TraceQuestion): Node {
  const children = answers.map(({ user, value, reason, at }) => ({
    label: `${user} at ${time(at)}: ${value}${reason ? ` (${reason})` : ''}`,
  }));
  return { label: `${kind} for ${who.join(' or ')}: ${state}`, children };
}

/** Every label is one line, so that no text can draw a branch of its own. */
function draw({ label, children = [] }: Node, branch: string, indent: string): string[] {
  const lines = children.flatMap((child, at) =>
    at === children.length - 1
      ? draw(child, `${indent}└─ `, `${indent}   `)
      : draw(child, `${indent}├─ `, `${indent}│  `),
  );
  return [branch + visible(label).replaceAll('\n', ' ⏎ '), ...lines];
}
