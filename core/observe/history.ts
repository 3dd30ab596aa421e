import { toJson } from '../base/json.ts';
import { shapeOf } from '../base/shape-of.ts';
import type { Origin } from '../base/surface.ts';
import type { TraceStep } from '../base/trace.ts';
import type { ConversationDeps } from '../conversation/deps.ts';
import { before, first } from '../conversation/follow-ups/thread.ts';
import type { PostDeps } from '../posts/post.ts';
import { type AuditEntry, readAudit } from '../request/audit.ts';
import { isWork, type Request } from '../request/record.ts';
import { wasSeenInThread } from '../request/visibility.ts';
import { titleIn } from '../skill/heading.ts';
import type { History } from '../skill/services.ts';
import { waitingFor } from './pending.ts';
import { traceOf } from './trace.ts';

function withoutData({ call, steps, ...rest }: TraceStep, keepsArgs = false): TraceStep {
  const inner = steps.map((step) => withoutData(step));
  return {
    ...rest,
    output: null,
    call: call && (keepsArgs ? call : { ...call, title: call.skill, args: shapeOf(toJson(call.args)) }),
    steps: inner,
  };
}

export function historyFor(deps: ConversationDeps & PostDeps, origin: Origin): History {
  const { visibility } = deps;
  const accessOf = (skill = '') => deps.config.catalog.skills.get(skill)?.manifest.access ?? {};
  const isPrivateHere = visibility.isConfidential(origin);
  return {
    async latest() {
      const arrival = { origin };
      const isVisible = async (other: Request) =>
        isWork(other) && !accessOf(other.skill).history && (await visibility.showsTrace(origin, other));
      const found =
        (await first(before(deps, arrival), isVisible)) ??
        (await first(
          before(deps, arrival, 'open'),
          (other) => visibility.showsPlace(origin, other.origin.channel) && isVisible(other),
        ));
      if (!found) return undefined;
      const trace = traceOf(deps, found.request);
      if (isPrivateHere) return trace;
      // The channel saw the message and the reply, and not what passed between the steps.
      const text = wasSeenInThread(found.request) ? trace.text : '(a slash command)';
      return { ...trace, text, steps: trace.steps.map((step) => withoutData(step, text === trace.text)) };
    },
    waiting: () => waitingFor(deps, origin),
    async changes(since, word = '') {
      const entries = await readAudit(deps.requests.store, { from: since });
      // Personal notes and reminders are not listed as changes.
      const started = entries.filter(
        ({ event, skill }) => event === 'started' && !accessOf(skill).memory && !accessOf(skill).schedules,
      );
      const byRequest = new Map<string, typeof entries>();
      for (const entry of entries) byRequest.set(entry.request_id, [...(byRequest.get(entry.request_id) ?? []), entry]);
      // A match in what was private would give it away.
      const shownOf = ({ skill, detail, title = '', channel }: AuditEntry) =>
        channel !== undefined || isPrivateHere ? `${skill} ${detail} ${title}` : `${skill}`;
      const wanted = started.filter((entry) => shownOf(entry).toLowerCase().includes(word.toLowerCase()));
      return wanted.map((start) => {
        const { at, request_id, requester, skill = '', step } = start;
        const related = byRequest.get(request_id) ?? [];
        const later = related.filter((each) => each.step === step && each.at >= at);
        const settled =
          later.find(({ event }) => event === 'ended')?.detail ??
          (later.some(({ detail }) => detail === 'unknown: happened') ? 'done' : 'unknown');
        const isShown = visibility.showsPlace(origin, start.channel);
        return {
          at,
          request_id,
          requester,
          skill,
          action: isShown ? start.detail : '',
          title:
            (isShown && (start.title ?? start.detail.split('\n')[0])) || titleIn(deps.config.catalog.skills, skill),
          edited_by: start.edited_by === requester ? null : (start.edited_by ?? null),
          approved_by: start.approved_by ?? [],
          result: settled,
        };
      });
    },
  };
}
