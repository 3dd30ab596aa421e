import { load } from './api.ts';
import {
  badge,
  type Child,
  durationOf,
  element,
  field,
  form,
  quiet,
  requestLink,
  searchLink,
  section,
  table,
  timeOf,
} from './dom.ts';

const OUTCOMES =
  `done partial failed refused denied expired cancelled no_skill unknown running needs_approval needs_choice
  needs_input`.split(/\s+/);

export async function requestsView(query: URLSearchParams): Promise<Child[]> {
  const { requests, next } = await load('requests', query);
  const rows = requests.map(({ request_id, text, at, user, skill, status, ms }) => [
    requestLink(request_id, text),
    badge(status),
    skill,
    searchLink({ person: user }, user),
    quiet(timeOf(at)),
    quiet(durationOf(ms)),
  ]);
  const filter = (name: string, label: string) => field(name, label, { type: 'search', value: query.get(name) ?? '' });
  const outcomes = ['', ...OUTCOMES].map((value) =>
    element('option', { value, selected: value === query.get('outcome') }, value.replace('_', ' ') || 'Any outcome'),
  );
  const fields = [
    filter('q', 'Words of the message, or a request id'),
    filter('skill', 'Skill, at any step'),
    element('select', { name: 'outcome', ariaLabel: 'Outcome' }, ...outcomes),
    filter('person', 'Person'),
    filter('approver', 'Approver'),
    filter('thread', 'Thread'),
  ];
  const { before, ...filters } = Object.fromEntries(query);
  const nothing = next === null ? 'No request was found.' : 'None among these. Older requests may match.';
  return [
    element('h1', {}, 'Requests'),
    form('Search', fields, (values) => location.assign(`#requests?${values}`)),
    section('', table(['Message', 'Status', 'Skill', 'From', 'When', 'Work'], rows, nothing)),
    element(
      'nav',
      { ariaLabel: 'Pages' },
      before && searchLink(filters, 'Latest'),
      next !== null && searchLink({ ...filters, before: `${next}` }, 'Older requests'),
    ),
  ];
}
