import type { Period, PeriodOptions } from './period.ts';

/** Dates and periods in words, in the person's zone. Both throw a `SkillError` that asks about anything unclear. */
export interface Dates {
  /** Reads a text that is one date, time or period, such as "last month". */
  read(text: string, options?: PeriodOptions): Promise<Period>;
  /** Finds the period in a sentence, if it has one, and gives the other words as `rest`. */
  find(text: string, options?: PeriodOptions): Promise<{ period: Period | undefined; rest: string }>;
}

/** The grammar is loaded at its first use, since most requests need none. */
export function datesFor(now: () => number, zone: () => Promise<string>): Dates {
  return {
    read: async (text, options) => (await import('./period.ts')).readPeriod(text, now(), await zone(), options),
    find: async (text, options) => (await import('./sentence.ts')).findPeriod(text, now(), await zone(), options),
  };
}
