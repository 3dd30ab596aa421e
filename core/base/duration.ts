import { z } from 'zod';

const UNIT_MS = new Map(Object.entries({ ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }));
const FORM = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/;
const ADVICE = 'expected a duration with its unit, such as 30s, 10m, 2h or 7d';

/** Kept as written, so that settings can be parsed twice and shown back. */
export const Duration = z.string(ADVICE).refine((text) => milliseconds(text) > 0, { message: ADVICE, abort: true });

export function milliseconds(duration: string): number {
  const [, amount, unit = ''] = FORM.exec(duration) ?? [];
  return Number(amount) * (UNIT_MS.get(unit) ?? Number.NaN);
}
