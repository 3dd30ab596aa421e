import { milliseconds } from '../core/duration.ts';
import { ConfigError } from '../core/errors.ts';

const MAX_PERIOD = '200d';

export function periodOf(text: string): number {
  const length = milliseconds(text);
  if (length > 0 && length <= milliseconds(MAX_PERIOD)) return length;
  throw new ConfigError(`A period has a unit, such as 24h or 7d, and is at most ${MAX_PERIOD}.`);
}

/** So long ago, such as 7d, or a date in ISO 8601. */
export function momentOf(text: string | undefined, now: number): number | undefined {
  if (text === undefined) return undefined;
  const at = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text) : now - milliseconds(text);
  if (Number.isNaN(at)) throw new ConfigError(`${text} is no time. Write 7d, 12h, or a date such as 2027-01-31.`);
  return at;
}
