import type { Pending, Statistics, Trace, TraceRouting, TraceSummary } from '../../core/base/trace.ts';

interface Answers {
  requests: TraceSummary[];
  trace: Trace;
  pending: Pending[];
  statistics: Statistics;
  route: TraceRouting;
}

export class NeedsToken extends Error {}

/** For this tab alone, and never in a cookie or an address. */
export const keepToken = (token: string) => sessionStorage.setItem('token', token);

export async function load<Name extends keyof Answers>(
  name: Name,
  query = new URLSearchParams(),
  body?: string,
): Promise<Answers[Name]> {
  const headers = { authorization: `Bearer ${sessionStorage.getItem('token')}` };
  const response = await fetch(
    `api/${name}?${query}`,
    body === undefined ? { headers } : { headers, method: 'POST', body },
  );
  if (response.status === 401) throw new NeedsToken();
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
