import { line, type Part } from '../content.ts';
import { keyOf, newRequest, wake, writeOf } from '../request/storage.ts';
import type { Runtime } from '../runtime.ts';
import type { Message } from '../surface.ts';
import { inWords, occurrenceAfter, recurs } from '../time/timing.ts';
import { readSchedules, type Schedule, scheduleIndexes, scheduleWrite } from './record.ts';

const BATCH = 20;
const LATE_AFTER_MS = 60_000;
const MAX_COUNTED = 1000;

/** The next occurrence that nobody has asked to skip. */
export function nextAfter({ timing, skips }: Pick<Schedule, 'timing' | 'skips'>, moment: number): number | undefined {
  let next = occurrenceAfter(timing, moment);
  while (next !== undefined && skips.includes(next)) next = occurrenceAfter(timing, next);
  return next;
}

/**
 * Makes a request of each schedule that is due, as its owner. The request and the schedule's next time are one
 * commit, so of any number of processes one fires it. Resolves to the ids of the requests.
 */
export async function fireDue(runtime: Runtime, surface: string): Promise<string[]> {
  const now = runtime.now();
  const keys = await runtime.store.range(scheduleIndexes.due(surface), { to: now, limit: BATCH });
  const fired: string[] = [];
  for (const stored of await readSchedules(runtime, keys)) {
    const { schedule } = stored;
    const { nextAt: dueAt, task } = schedule;
    if (dueAt === undefined || dueAt > now) continue;
    // A run that was due before a restore may have happened, and is dated so that it does not happen again.
    const message = messageOf(stored.key, schedule, dueAt < runtime.restoredAt ? dueAt : now);
    const request = newRequest(runtime, message, false);
    const pick = 'skill' in task ? { ...task, exact: true } : undefined;
    request.basis = {
      text: message.text,
      attachments: message.attachments ?? [],
      preface: prefaceOf(schedule, dueAt, now),
      pick,
    };
    const snapshot = { key: keyOf(message.id), version: 0, request };
    const after = {
      ...schedule,
      nextAt: nextAfter(schedule, now),
      skips: schedule.skips.filter((at) => at > now),
      firedAt: now,
    };
    if (!(await runtime.store.commit([scheduleWrite({ ...stored, schedule: after }), writeOf(runtime, snapshot)])))
      continue;
    wake(runtime, { ...snapshot, version: 1 });
    fired.push(message.id);
  }
  return fired;
}

function messageOf(key: string, { origin, task, timing, nextAt, maker }: Schedule, sentAt: number): Message {
  // What recurs speaks in the channel, unless it was asked for inside a thread.
  const leavesThread = recurs(timing) && origin.anchor !== undefined && origin.id.endsWith(`:${origin.anchor}`);
  return {
    ...origin,
    ...(leavesThread && { anchor: undefined, thread: origin.parent ? origin.thread : key }),
    id: `${key}:${nextAt}`,
    text: 'say' in task ? task.say : `/${task.skill}`,
    scheduled: { maker, isReminder: 'say' in task },
    // The channel may have been shared since.
    shared: undefined,
    unseen: undefined,
    late: undefined,
    about: undefined,
    sentAt,
  };
}

function prefaceOf(schedule: Schedule, dueAt: number, now: number): Part[] {
  const { id, origin, task, timing } = schedule;
  let missed = 0;
  for (
    let at = nextAfter(schedule, dueAt);
    at !== undefined && at <= now && missed < MAX_COUNTED;
    at = nextAfter(schedule, at)
  )
    missed++;
  const skipped =
    missed > 0 ? ` I skipped ${missed < MAX_COUNTED ? missed : 'many'} later ${missed === 1 ? 'run' : 'runs'}.` : '';
  return [
    ...('say' in task ? [] : [line`${{ strong: task.skill }}, scheduled by ${{ person: origin.user }} (${id}):`]),
    ...(now - dueAt > LATE_AFTER_MS
      ? [`This was due ${inWords(dueAt, timing.zone)}, while I was down.${skipped}`]
      : []),
  ];
}
