import { load } from './api.ts';
import { badge, type Child, durationOf, element, form, quiet, requestLink, section, table, timeOf } from './dom.ts';

export async function requestsView(query: URLSearchParams): Promise<Child[]> {
  const requests = await load('requests', query);
  const rows = requests.map(({ request_id, text, at, user, skill, status, ms }) => [
    requestLink(request_id, text),
    badge(status),
    skill,
    user,
    quiet(timeOf(at)),
    quiet(durationOf(ms)),
  ]);
  const search = (q: string) => location.assign(`#requests?${new URLSearchParams({ q })}`);
  return [
    element('h1', {}, 'Requests'),
    form(
      'Words, a skill, a person, a status or a request id',
      'Search',
      { type: 'search', value: query.get('q') ?? '' },
      search,
    ),
    section('', table(['Message', 'Status', 'Skill', 'From', 'When', 'Work'], rows, 'No request was found.')),
  ];
}

export async function pendingView(): Promise<Child[]> {
  const all = await load('pending');
  const listing = (kind: string, otherwise: string) => {
    const rows = all
      .filter(({ question }) => question.kind === kind)
      .map(({ request_id, text, skill, user, question }) => [
        requestLink(request_id, text),
        skill,
        user,
        question.for.join(' or '),
        quiet(timeOf(question.asked_at)),
        quiet(question.expires_at ? timeOf(question.expires_at) : 'never'),
      ]);
    return table(['Message', 'Skill', 'From', 'Waits for', 'Since', 'Expires'], rows, otherwise);
  };
  return [
    element('h1', {}, 'Pending'),
    section('Unknown outcomes', listing('unknown', 'No outcome is in doubt.')),
    section('Approvals', listing('approval', 'Nothing waits for approval.')),
  ];
}
