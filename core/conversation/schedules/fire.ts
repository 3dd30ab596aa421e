import { note, type Part } from '../../base/content.ts';
import type { Origin } from '../../base/surface.ts';
import { inWords, occurrenceAfter, recurs } from '../../base/time/timing.ts';
import { dueIndex } from '../../engine/records.ts';
import type { Input } from '../../request/record.ts';
import { newRequest, type Requests } from '../../request/requests.ts';
import { readSchedules, type Schedule, type StoredSchedule, scheduleIndexes, scheduleWrite } from './record.ts';

/** For each sweep. */
const BATCH = 200;
/** With this many requests under way, schedules wait, so that people's messages do not. */
const MAX_ACTIVE = 500;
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
 * commit, so of any number of processes one fires it.
 */
export async function fireDue(requests: Requests, surface: string, restoredAt: number): Promise<void> {
  const now = requests.now();
  const keys = await requests.store.range(scheduleIndexes.due(surface), { to: now, limit: BATCH });
  if (keys.length === 0 || (await requests.countActive(dueIndex(surface))) >= MAX_ACTIVE) return;
  await Promise.all((await readSchedules(requests.store, keys)).map(fire));

  async function fire(stored: StoredSchedule): Promise<void> {
    const { schedule } = stored;
    const { nextAt: dueAt, task, maker } = schedule;
    if (dueAt === undefined || dueAt > now) return;
    // A run that was due before a restore may have happened, and is dated so that it does not happen again.
    const origin = originOf(stored.key, schedule, dueAt < restoredAt ? dueAt : now);
    const scheduled = { maker, preface: prefaceOf(schedule, dueAt, now), to: schedule.to };
    const input: Input =
      'say' in task ? { kind: 'reminder', text: task.say, scheduled } : { kind: 'call', ...task, scheduled };
    const skips = schedule.skips.filter((at) => at > now);
    const after = { ...schedule, nextAt: nextAfter(schedule, now), skips, firedAt: now };
    await requests.start(newRequest(origin, input, now), [scheduleWrite({ ...stored, schedule: after })]);
  }
}

function originOf(key: string, { origin, timing, nextAt, to }: Schedule, sentAt: number): Origin {
  // Whether the channel is shared is looked up anew, since that may have changed.
  const { shared, unseen, late, redelivered, ...place } = origin;
  const id = `${key}:${nextAt}`;
  if (to)
    return {
      id,
      surface: origin.surface,
      user: origin.user,
      channel: to.id,
      thread: key,
      attachments: origin.attachments,
      sentAt,
    };
  // What recurs is posted in the channel, unless it was asked for inside a thread.
  const leavesThread = recurs(timing) && origin.anchor !== undefined && origin.id.endsWith(`:${origin.anchor}`);
  const thread = leavesThread && { anchor: undefined, thread: origin.parent ? origin.thread : key };
  return { ...place, ...thread, id, sentAt };
}

function prefaceOf(schedule: Schedule, dueAt: number, now: number): Part[] {
  const { id, origin, task, timing, title = 'skill' in task ? task.skill : '' } = schedule;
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
    ...('say' in task ? [] : [note`${title}, scheduled by ${{ person: origin.user }} (${id}):`]),
    ...(now - dueAt > LATE_AFTER_MS
      ? [`This was due ${inWords(dueAt, timing.zone)}, while I was down.${skipped}`]
      : []),
  ];
}
