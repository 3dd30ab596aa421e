import type { Pending, TraceSummary } from '../base/trace.ts';
import { openQuestions } from '../engine/record.ts';
import { dueIndex, keyOf } from '../engine/records.ts';
import type { Request } from '../request/record.ts';
import { indexes } from '../request/requests.ts';
import type { ObserveDeps } from './deps.ts';
import { describeQuestion, summaryOf } from './trace.ts';

/** How many of the latest requests a search looks through. */
const SEARCHED = 5000;
const MAX_FOUND = 100;

/** The latest requests in which each of the words is found. A whole request id is found however old it is. */
export async function search(deps: ObserveDeps, query: string): Promise<TraceSummary[]> {
  const exact = query ? await deps.requests.read(keyOf(query.trim())) : undefined;
  if (exact) return [summaryOf(deps, exact.request)];
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const found: TraceSummary[] = [];
  for await (const { request } of deps.requests.latestIn(indexes.all, {
    limit: words.length > 0 ? SEARCHED : MAX_FOUND,
  })) {
    const summary = summaryOf(deps, request);
    const { request_id, user, channel, thread, text, status, skill } = summary;
    const haystack = [request_id, user, channel, thread, text, status, skill].join(' ').toLowerCase();
    if (words.every((word) => haystack.includes(word)) && found.push(summary) === MAX_FOUND) break;
  }
  return found;
}

/** Oldest first. `name` is the id of any request in the thread, or what the thread is called on its surface. */
export async function threadOf(deps: ObserveDeps, name: string): Promise<Request[]> {
  const id = (await search(deps, name)).find(
    ({ request_id, thread }) => request_id === name || thread === name,
  )?.request_id;
  const member = id === undefined ? undefined : await deps.requests.read(keyOf(id));
  const requests: Request[] = [];
  if (member)
    for await (const { request } of deps.requests.latestIn(indexes.thread(member.request.origin), { limit: MAX_FOUND }))
      requests.unshift(request);
  return requests;
}

/** Approvals and unknown outcomes that wait for a person, oldest first. */
export async function pending(deps: ObserveDeps): Promise<Pending[]> {
  const found: Pending[] = [];
  for (const { name } of deps.config.registry.surfaces) {
    for await (const { request } of deps.requests.latestIn(dueIndex(name), { limit: SEARCHED })) {
      const open = openQuestions(request).filter(({ kind }) => kind === 'approval' || kind === 'unknown');
      found.push(
        ...open.map((question) => ({
          ...summaryOf(deps, request),
          question: deps.secrets.mask(describeQuestion(question)),
        })),
      );
    }
  }
  return found.sort((a, b) => a.question.asked_at - b.question.asked_at);
}
