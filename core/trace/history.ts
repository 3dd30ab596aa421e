import { readAudit } from '../request/audit.ts';
import { mayStop } from '../request/click.ts';
import { before, first } from '../request/conversation/thread.ts';
import type { Request } from '../request/record.ts';
import type { Runtime } from '../runtime.ts';
import type { Message } from '../surface.ts';
import { traceOf } from './trace.ts';
import type { Trace } from './types.ts';

/** An effect in the audit record. */
export interface Change {
  at: number;
  request_id: string;
  requester: string;
  skill: string;
  /** Empty if it was asked for in private and this is a channel. */
  action: string;
  approved_by: string[];
  result: string;
}

/** What the bot did, as far as this person may see it here. */
export interface History {
  /** The latest request of the thread, else the person's latest unfinished one in the channel. */
  latest(): Promise<Trace | undefined>;
  changes(since: number): Promise<Change[]>;
}

export function historyFor(runtime: Runtime, message: Message): History {
  const accessOf = (skill = '') => runtime.catalog.skills.get(skill)?.manifest.access ?? {};
  const isPrivateHere = message.direct || message.surface === 'terminal';
  return {
    async latest() {
      const arrival = { message, receivedAt: runtime.now() + 1 };
      const isWork = ({ steps, skill }: Request) => ('route' in steps || 'plan' in steps) && !accessOf(skill).history;
      const isVisible = async (other: Request) =>
        isWork(other) && (isPrivateHere || !other.private) && (await mayStop(runtime, other, message.user));
      const found =
        (await first(before(runtime, arrival), isVisible)) ??
        (await first(
          before(runtime, arrival, 'open'),
          (other) => (isPrivateHere || other.message.channel === message.channel) && isVisible(other),
        ));
      return found && traceOf(runtime, found.request);
    },
    async changes(since) {
      const entries = await readAudit(runtime.store, { from: since });
      // People's own notes and reminders change nothing for the team.
      const started = entries.filter(
        ({ event, skill }) => event === 'started' && !accessOf(skill).memory && !accessOf(skill).schedules,
      );
      const byRequest = new Map<string, typeof entries>();
      for (const entry of entries) byRequest.set(entry.request_id, [...(byRequest.get(entry.request_id) ?? []), entry]);
      return started.map((start) => {
        const { at, request_id, requester, skill = '', step } = start;
        const related = byRequest.get(request_id) ?? [];
        const later = related.filter((each) => each.step === step && each.at >= at);
        const settled =
          later.find(({ event }) => event === 'ended')?.detail ??
          (later.some(({ detail }) => detail === 'unknown: happened') ? 'done' : 'unknown');
        const approvals = related.filter(
          (each) =>
            each.detail === 'approval: approve' &&
            each.at <= at &&
            (each.step === step || each.step?.startsWith('plan/approval')),
        );
        const action = start.confidential && !isPrivateHere ? '' : start.detail;
        return {
          at,
          request_id,
          requester,
          skill,
          action,
          approved_by: [...new Set(approvals.flatMap(({ by }) => by ?? []))],
          result: settled,
        };
      });
    },
  };
}
