import { abridge, line, note, type Part, type Span } from '../base/content.ts';
import type { Origin } from '../base/surface.ts';
import { labelFor } from '../base/words.ts';
import type { ConversationDeps } from '../conversation/deps.ts';
import { guideFor } from '../conversation/guide.ts';
import { PersonSchedules } from '../conversation/schedules/schedules.ts';
import type { PostDeps } from '../posts/post.ts';
import { readable } from '../posts/posts.ts';
import type { ScheduleSummary, SkillSummary, Waiting } from '../skill/services.ts';
import { waitingFor } from './pending.ts';

const MAX_LINES = { waiting: 15, schedules: 10, groups: 20, group: 12 };
const MAX_LINE_LENGTH = 100;

export async function overviewFor(deps: ConversationDeps & PostDeps, origin: Origin): Promise<Part[]> {
  const [{ questions }, schedules, skills] = await Promise.all([
    waitingFor(deps, origin),
    new PersonSchedules(deps, origin).list(),
    guideFor(deps, origin).skills(),
  ]);
  const own = deps.secrets.mask(schedules).filter(({ owner, next_at }) => owner === origin.user && next_at);
  const teamFirst = skills.toSorted((a, b) => Number(a.isBuiltIn) - Number(b.isBuiltIn));
  const groups = [...new Set(teamFirst.map(({ group }) => group))];
  const parts = [
    section('Waiting for you', questions.map(waitingLine), MAX_LINES.waiting, 'Nothing.'),
    section('Your schedules', own.map(scheduleLine), MAX_LINES.schedules, 'None.'),
    section(
      'What you may run',
      groups.map((group) => groupLine(group, skills)),
      MAX_LINES.groups,
      'No skill is open to you.',
    ),
    note`Write to me in plain words. "help with" and a topic gives examples.`,
  ];
  return readable(deps, parts, origin.surface);
}

function section(title: string, lines: Span[][], limit: number, otherwise: string): Part {
  const more = lines.length > limit ? [[`and ${lines.length - limit} more`]] : [];
  const items = [...lines.slice(0, limit), ...more].flatMap((spans) => ['\n• ', ...spans]);
  return line`${{ strong: title }}${items.length > 0 ? items : `\n${otherwise}`}\n`;
}

function waitingLine({ title, link, requester, expires_at }: Waiting): Span[] {
  const until: Span[] = expires_at ? [', until ', { time: expires_at }] : [];
  return line`${link ? { link, label: title } : title}, from ${{ person: requester }}${until}`.line;
}

function scheduleLine({ id, what, recurrence, next_at, channel }: ScheduleSummary): Span[] {
  const terms = [abridge(what, MAX_LINE_LENGTH), recurrence, channel && `in #${channel}`].filter(Boolean).join(', ');
  return line`${terms}, next ${{ time: Date.parse(next_at ?? '') }} (${id})`.line;
}

function groupLine(name: string, all: SkillSummary[]): Span[] {
  const skills = all.filter(({ group }) => group === name);
  const lines = skills.slice(0, MAX_LINES.group).map(({ description, needsApproval, alwaysNeedsApproval }) => {
    const approval = needsApproval ? ` (${alwaysNeedsApproval ? 'needs' : 'may need'} approval)` : '';
    return `\n    ${abridge(description, MAX_LINE_LENGTH)}${approval}`;
  });
  const more = skills.length - lines.length;
  return [{ strong: labelFor(name) }, ...lines, more > 0 ? `\n    and ${more} more` : ''];
}
