import type { TraceStep } from '../../core/base/trace.ts';
import { load } from './api.ts';
import {
  badge,
  bar,
  type Child,
  durationOf,
  element,
  facts,
  quiet,
  ruleOf,
  searchLink,
  section,
  timeOf,
  titleOf,
  toneOf,
  track,
} from './dom.ts';
import { routingSections } from './routing.ts';

interface Row {
  step: TraceStep;
  depth: number;
}

const rowsOf = (steps: TraceStep[], depth = 0): Row[] =>
  steps.flatMap((step) => [{ step, depth }, ...rowsOf(step.steps, depth + 1)]);
const endOf = ({ started_at, ms }: TraceStep) => (ms === null ? Date.now() : started_at + ms);

export async function requestView(query: URLSearchParams): Promise<Child[]> {
  const trace = await load('trace', query);
  const rows = rowsOf(trace.steps);
  const total = Math.max(1, ...rows.map(({ step }) => endOf(step) - trace.at));
  const title = titleOf(trace.text);
  return [
    element('h1', {}, title),
    element(
      'p',
      {},
      badge(trace.status),
      quiet(` ${trace.user} · ${timeOf(trace.at)} · ${durationOf(trace.ms)} of work · ${trace.tokens} tokens · `),
      searchLink({ thread: trace.request_id }, 'its thread'),
    ),
    trace.text &&
      title !== trace.text &&
      section('Message', element('div', { className: 'long', tabIndex: 0 }, trace.text)),
    section('Steps', ...rows.map((row) => stepRow(row, (at) => (at - trace.at) / total))),
    trace.routing && routingSections(trace.routing),
    section(
      'Result',
      facts([
        ['request', trace.request_id],
        ['skill', trace.skill && `${trace.skill} ${trace.version ?? ''}`],
        ['reply', trace.output],
      ]),
    ),
  ];
}

function stepRow({ step, depth }: Row, place: (at: number) => number): HTMLElement {
  const { id, state, states, ms, call, tokens, remarks, questions, output, error } = step;
  const spells = states.flatMap(({ state: during, at }, index) => {
    const length = place(states[index + 1]?.at ?? endOf(step)) - place(at);
    return during === 'running' || during === 'waiting'
      ? bar(place(at), length, toneOf(during === 'waiting' ? during : state))
      : [];
  });
  const name = element('span', { style: { paddingLeft: `${depth * 16}px` } }, id, call && quiet(` ${call.skill}`));
  const asked = questions.map(({ kind, state, answers, for: who }): [string, Child] => [
    kind,
    answers.map(({ user, value, reason }) => `${user}: ${value}${reason ? ` (${reason})` : ''}`).join('\n') ||
      `${state}, for ${who.join(' or ')}`,
  ]);
  return element(
    'details',
    { open: questions.length > 0 || error !== null },
    element(
      'summary',
      {},
      name,
      track(...spells),
      quiet(ms === null || !['done', 'failed'].includes(state) ? state : durationOf(ms)),
    ),
    facts([
      ['states', states.map((each) => each.state).join(' → ')],
      ['arguments', call && JSON.stringify(call.args)],
      ['rule', call && ruleOf(call)],
      ...asked,
      ['notes', remarks.join('\n')],
      ['tokens', tokens > 0 && `${tokens}`],
      ['output', output],
      ['error', error],
    ]),
  );
}
