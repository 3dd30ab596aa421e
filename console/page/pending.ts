import type { Pending } from '../../core/base/trace.ts';
import { load } from './api.ts';
import { type Child, element, quiet, requestLink, section, table, timeOf } from './dom.ts';

export async function pendingView(): Promise<Child[]> {
  const all = await load('pending');
  const listing = (kinds: string[], otherwise: string) => {
    const rows = all
      .filter(({ question }) => kinds.includes(question.kind))
      .map((each) => [
        requestLink(each.request_id, each.text),
        awaitedBy(each),
        each.skill,
        each.user,
        quiet(timeOf(each.question.asked_at)),
        quiet(each.question.expires_at ? timeOf(each.question.expires_at) : 'never'),
      ]);
    return table(['Message', 'Waits for', 'Skill', 'From', 'Since', 'Expires'], rows, otherwise);
  };
  return [
    element('h1', {}, 'Pending'),
    section('Unknown outcomes', listing(['unknown'], 'No outcome is in doubt.')),
    section('Approvals', listing(['approval'], 'Nothing waits for approval.')),
    section('Choices and forms', listing(['choice', 'form'], 'Nobody is being asked anything.')),
  ];
}

function awaitedBy({ awaited, needed, barred, question: { answers } }: Pending): HTMLElement {
  const notes = [
    answers.length > 0 && `${answers.map(({ user }) => user).join(', ')} approved`,
    barred && `${barred} asked, and cannot`,
  ];
  const who = needed > 1 ? `${needed} of ${awaited.join(', ')}` : awaited.join(' or ');
  return element(
    'span',
    { className: 'wraps' },
    who || 'nobody who can',
    ...notes.map((note) => note && quiet(` · ${note}`)),
  );
}
