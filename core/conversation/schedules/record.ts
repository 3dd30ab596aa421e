import { z } from 'zod';
import { Channel, Origin } from '../../base/surface.ts';
import { Timing } from '../../base/time/timing.ts';
import { Task } from '../../skill/services.ts';
import { FORMAT, readRecords } from '../../storage/records.ts';
import type { Store, Write } from '../../storage/store.ts';

/** How long a reminder that has fired can still be snoozed. */
const KEPT_AFTER_LAST_MS = 7 * 86_400_000;

export const Schedule = z.object({
  format: z.literal([1, 2]),
  id: z.string(),
  /** The origin of the request that made it, which gives its owner and its channel. */
  origin: Origin,
  /** The skill that made it. Whoever may no longer use that gets no more reminders. */
  maker: z.string(),
  task: Task,
  /** A skill's call in words. */
  title: z.string().optional(),
  /** Where it posts, if not where it was made. */
  to: Channel.optional(),
  timing: Timing,
  /** Absent once there is no further occurrence. */
  nextAt: z.number().optional(),
  skips: z.array(z.number()),
  firedAt: z.number().optional(),
});
export type Schedule = z.infer<typeof Schedule>;

export interface StoredSchedule {
  key: string;
  version: number;
  schedule: Schedule;
}

export const scheduleIndexes = {
  due: (surface: string) => `schedules-due:${surface}`,
  owner: ({ user }: Origin) => `schedules-of:${user}`,
  channel: ({ surface, channel }: Origin) => `schedules-in:${surface}:${channel}`,
};

export async function readSchedules(store: Store, keys: string[]): Promise<StoredSchedule[]> {
  return (await readRecords(store, keys, Schedule)).map(({ value: schedule, ...rest }) => ({ ...rest, schedule }));
}

export function scheduleWrite({ key, version, schedule }: StoredSchedule, listed = true): Write {
  const { origin, nextAt, to } = schedule;
  const channels = [origin, { ...origin, channel: to?.id ?? origin.channel }].map(scheduleIndexes.channel);
  const indexes = new Map([scheduleIndexes.owner(origin), ...channels].map((index) => [index, origin.sentAt]));
  if (nextAt !== undefined) indexes.set(scheduleIndexes.due(origin.surface), nextAt);
  const ttlMs = nextAt === undefined ? KEPT_AFTER_LAST_MS : undefined;
  return {
    key,
    version,
    value: JSON.stringify(Schedule.parse({ ...schedule, format: FORMAT })),
    ttlMs,
    indexes: listed ? indexes : undefined,
  };
}
