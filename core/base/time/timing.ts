import { Cron } from 'croner';
import { z } from 'zod';

/** When something is due: once, by the wall clock of a zone, or at a fixed interval. */
export const Timing = z.object({
  zone: z.string(),
  /** The first occurrence. */
  at: z.number(),
  /** One pattern, or several with semicolons between. */
  cron: z.string().optional(),
  everyMs: z.number().optional(),
  /** How the person put it, if it recurs. */
  words: z.string().optional(),
});
export type Timing = z.infer<typeof Timing>;

export const recurs = ({ cron, everyMs }: Timing) => cron !== undefined || everyMs !== undefined;

/** The first occurrence after this moment. */
export function occurrenceAfter({ at, cron, everyMs, zone }: Timing, moment: number): number | undefined {
  if (cron) {
    const next = (pattern: string) => new Cron(pattern, { timezone: zone }).nextRun(new Date(moment))?.getTime() ?? [];
    return cron
      .split('; ')
      .flatMap(next)
      .sort((a, b) => a - b)[0];
  }
  if (at > moment) return at;
  return everyMs && at + (Math.floor((moment - at) / everyMs) + 1) * everyMs;
}

/** With the weekday and the zone, so that a misreading shows. */
export function inWords(at: number, timeZone: string): string {
  const format = new Intl.DateTimeFormat('en-GB', {
    timeZone,
    weekday: 'short',
    day: 'numeric',
    month: 'short',
    year: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
  });
  return `${format.format(at)} (${timeZone})`;
}
