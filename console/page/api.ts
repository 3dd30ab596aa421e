import type { DryRun, Found, Pending, Statistics, Trace } from '../../core/base/trace.ts';

interface Answers {
  requests: Found;
  trace: Trace;
  pending: Pending[];
  statistics: Statistics;
  route: DryRun;
}

export class NeedsToken extends Error {}

/** For this tab alone, and never in a cookie or an address. Quotes that were copied along with it are dropped. */
export const keepToken = (token: string) =>
  sessionStorage.setItem('token', token.trim().replace(/^["'“”„‘’](.*)["'“”‘’]$/, '$1'));

export async function load<Name extends keyof Answers>(
  name: Name,
  query = new URLSearchParams(),
  body?: string,
): Promise<Answers[Name]> {
  const token = sessionStorage.getItem('token') ?? '';
  // No header can hold it, so it cannot be the right one.
  if (/[^ -~\xa0-\xff]/.test(token)) throw new NeedsToken();
  const headers = { authorization: `Bearer ${token}` };
  const response = await fetch(
    `api/${name}?${query}`,
    body === undefined ? { headers } : { headers, method: 'POST', body },
  );
  if (response.status === 401) throw new NeedsToken();
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
