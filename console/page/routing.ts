import type { DryRun, TraceRouting } from '../../core/base/trace.ts';
import { load } from './api.ts';
import { badge, bar, type Child, element, facts, field, form, ruleOf, section, table, track } from './dom.ts';

export function routingSections({ verdict, layers, candidates }: TraceRouting): HTMLElement {
  const rows = candidates.map(({ skill, score }) => [
    skill,
    track(bar(0, Math.min(Math.max(score ?? 1, 0), 1))),
    score === null ? 'by rule' : score.toFixed(2),
  ]);
  return element(
    'div',
    { className: 'columns' },
    section(
      'Routing',
      facts([['verdict', badge(verdict)], ...layers.map(({ layer, reason }): [string, Child] => [layer, reason])]),
    ),
    section('Candidates', table(['Skill', 'Score', ''], rows, 'None.')),
  );
}

function dryRunSections({ status, calls, says, reading, routing }: DryRun): Child[] {
  const steps = calls.map((call, at) =>
    section(
      `${calls.length > 1 ? `${at + 1}. ` : ''}${call.title}`,
      facts([
        ['skill', call.skill],
        ['arguments', JSON.stringify(call.args)],
        ['rule', ruleOf(call)],
        ['action', call.preview],
      ]),
    ),
  );
  const readings = reading.map(({ skill, text, args, unplaced, objection }) =>
    facts([
      ['words', text],
      ['read for', skill],
      ['values', args.map((each) => JSON.stringify(each)).join('\n')],
      ['not placed', unplaced.join(', ')],
      ['holds it back', objection],
    ]),
  );
  return [
    section(
      '',
      facts([
        ['outcome', badge(status)],
        ['it would say', says],
      ]),
    ),
    ...steps,
    readings.length > 0 && section('Reading', ...readings),
    routing && routingSections(routing),
  ];
}

export async function routeView(): Promise<Child[]> {
  const result = element('div', { ariaLive: 'polite' });
  async function show(values: URLSearchParams): Promise<void> {
    const { text = '', ...asker } = Object.fromEntries(values);
    const sections = await load('route', new URLSearchParams(asker), text).then(dryRunSections, (error) => [
      section('', `That failed. ${error.message}`),
    ]);
    result.replaceChildren(...sections.flatMap((child) => child || []));
  }
  const fields = [
    field('text', 'A message'),
    field('person', 'From (default: the operator)'),
    field('channel', 'In channel'),
  ];
  return [
    element('h1', {}, 'Try routing'),
    element(
      'p',
      { className: 'quiet' },
      'Takes a message the way that the bot would, and stops before the first skill runs.',
    ),
    form('Route', fields, show),
    result,
  ];
}
