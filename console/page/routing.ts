import type { TraceRouting } from '../../core/base/trace.ts';
import { load } from './api.ts';
import { badge, bar, type Child, element, facts, form, section, table, track } from './dom.ts';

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

export async function routeView(): Promise<Child[]> {
  const result = element('div', { ariaLive: 'polite' });
  const show = (text: string) =>
    load('route', undefined, text).then(
      (routing) => result.replaceChildren(routingSections(routing)),
      (error) => result.replaceChildren(section('', `That failed. ${error.message}`)),
    );
  return [
    element('h1', {}, 'Try routing'),
    element('p', { className: 'quiet' }, 'Shows where a message would go, and why. Nothing runs.'),
    form('A message', 'Route', {}, show),
    result,
  ];
}
