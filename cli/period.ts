import { milliseconds } from '../core/base/duration.ts';
import { ConfigError, reasonOf } from '../core/base/errors.ts';

const MAX_PERIOD = '200d';

export function periodOf(text: string): number {
  const length = milliseconds(text);
  if (length > 0 && length <= milliseconds(MAX_PERIOD)) return length;
  throw new ConfigError(`A period has a unit, such as 24h or 7d, and is at most ${MAX_PERIOD}.`);
}

/** So long ago, such as 7d, or one edge of a date or a period. It is in UTC unless it names a zone. */
export async function momentOf(
  text: string | undefined,
  edge: 'starts_at' | 'ends_before',
): Promise<number | undefined> {
  if (text === undefined) return undefined;
  if (milliseconds(text) >= 0) return Date.now() - milliseconds(text);
  const { readPeriod } = await import('../core/base/time/period.ts');
  try {
    return Date.parse(readPeriod(text, Date.now(), 'UTC', { past: true })[edge]);
  } catch (error) {
    throw new ConfigError(reasonOf(error));
  }
}
