import { toJson } from '../json.ts';
import { readAudit } from '../request/audit.ts';
import { mayStop } from '../request/click.ts';
import { before, first } from '../request/conversation/thread.ts';
import type { Request } from '../request/record.ts';
import type { Runtime } from '../runtime.ts';
import { isConfidential, type Message } from '../surface.ts';
import { shapeOf } from './shape.ts';
import { traceOf } from './trace.ts';
import type { Trace, TraceStep } from './types.ts';

/** An effect in the audit record. */
export interface Change {
  at: number;
  request_id: string;
  requester: string;
  skill: string;
  /** In a channel, empty unless it was asked for there. */
  action: string;
  approved_by: string[];
  result: string;
}

/** What the bot did, as far as this person may see it here. */
export interface History {
  /** The latest request of the thread, else the person's latest unfinished one in the channel. */
  latest(): Promise<Trace | undefined>;
  /** With `word`, those that have it in their skill or their action. */
  changes(since: number, word?: string): Promise<Change[]>;
}

function withoutData({ call, steps, ...rest }: TraceStep, keepsArgs = false): TraceStep {
  const inner = steps.map((step) => withoutData(step));
  return {
    ...rest,
    output: null,
    call: call && { ...call, args: keepsArgs ? call.args : shapeOf(toJson(call.args)) },
    steps: inner,
  };
}

export function historyFor(runtime: Runtime, message: Message): History {
  const accessOf = (skill = '') => runtime.catalog.skills.get(skill)?.manifest.access ?? {};
  const isPrivateHere = isConfidential(message);
  return {
    async latest() {
      const arrival = { message, receivedAt: runtime.now() + 1 };
      const isWork = ({ steps, skill }: Request) => ('route' in steps || 'plan' in steps) && !accessOf(skill).history;
      const isVisible = async (other: Request) =>
        isWork(other) &&
        (other.message.user === message.user || !accessOf(other.skill).memory) &&
        (isPrivateHere || !other.private) &&
        (await mayStop(runtime, other, message.user));
      const found =
        (await first(before(runtime, arrival), isVisible)) ??
        (await first(
          before(runtime, arrival, 'open'),
          (other) => (isPrivateHere || other.message.channel === message.channel) && isVisible(other),
        ));
      if (!found) return undefined;
      const trace = traceOf(runtime, found.request);
      if (isPrivateHere) return trace;
      // The channel saw the message and the reply, and not what passed between the steps.
      const text = found.request.message.unseen ? '(a slash command)' : trace.text;
      return { ...trace, text, steps: trace.steps.map((step) => withoutData(step, text === trace.text)) };
    },
    async changes(since, word = '') {
      const entries = await readAudit(runtime.store, { from: since });
      // People's own notes and reminders change nothing for the team.
      const started = entries.filter(
        ({ event, skill }) => event === 'started' && !accessOf(skill).memory && !accessOf(skill).schedules,
      );
      const byRequest = new Map<string, typeof entries>();
      for (const entry of entries) byRequest.set(entry.request_id, [...(byRequest.get(entry.request_id) ?? []), entry]);
      const wanted = started.filter(({ skill, detail }) =>
        `${skill} ${detail}`.toLowerCase().includes(word.toLowerCase()),
      );
      return wanted.map((start) => {
        const { at, request_id, requester, skill = '', step } = start;
        const related = byRequest.get(request_id) ?? [];
        const later = related.filter((each) => each.step === step && each.at >= at);
        const settled =
          later.find(({ event }) => event === 'ended')?.detail ??
          (later.some(({ detail }) => detail === 'unknown: happened') ? 'done' : 'unknown');
        return {
          at,
          request_id,
          requester,
          skill,
          action: isPrivateHere || start.channel === message.channel ? start.detail : '',
          approved_by: start.approved_by ?? [],
          result: settled,
        };
      });
    },
  };
}
