import { openQuestions, type Request } from '../request/record.ts';
import { indexes, keyOf, latestIn, read } from '../request/storage.ts';
import type { Runtime } from '../runtime.ts';
import { describeQuestion, summaryOf } from './trace.ts';
import type { Pending, TraceSummary } from './types.ts';

const SURFACES = ['slack', 'discord', 'terminal'];
/** How many of the latest requests a search looks through. */
const SEARCHED = 5000;
const MAX_FOUND = 100;

/** The latest requests in which each of the words is found. A whole request id is found however old it is. */
export async function search(runtime: Runtime, query: string): Promise<TraceSummary[]> {
  const exact = query ? await read(runtime, keyOf(query.trim())) : undefined;
  if (exact) return [summaryOf(runtime, exact.request)];
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const found: TraceSummary[] = [];
  for await (const { request } of latestIn(runtime, indexes.all, { limit: words.length > 0 ? SEARCHED : MAX_FOUND })) {
    const summary = summaryOf(runtime, request);
    const { request_id, user, channel, thread, text, status, skill } = summary;
    const haystack = [request_id, user, channel, thread, text, status, skill].join(' ').toLowerCase();
    if (words.every((word) => haystack.includes(word)) && found.push(summary) === MAX_FOUND) break;
  }
  return found;
}

/** Oldest first. `name` is the id of any request in the thread, or what the thread is called on its surface. */
export async function threadOf(runtime: Runtime, name: string): Promise<Request[]> {
  const id = (await search(runtime, name)).find(
    ({ request_id, thread }) => request_id === name || thread === name,
  )?.request_id;
  const member = id === undefined ? undefined : await read(runtime, keyOf(id));
  const requests: Request[] = [];
  if (member)
    for await (const { request } of latestIn(runtime, indexes.thread(member.request.message), { limit: MAX_FOUND }))
      requests.unshift(request);
  return requests;
}

/** Approvals and unknown outcomes that wait for a person, oldest first. */
export async function pending(runtime: Runtime): Promise<Pending[]> {
  const found: Pending[] = [];
  for (const surface of SURFACES) {
    for await (const { request } of latestIn(runtime, indexes.due(surface), { limit: SEARCHED })) {
      const open = openQuestions(request).filter(({ kind }) => kind === 'approval' || kind === 'unknown');
      found.push(
        ...open.map((question) => ({
          ...summaryOf(runtime, request),
          question: runtime.secrets.mask(describeQuestion(question)),
        })),
      );
    }
  }
  return found.sort((a, b) => a.question.asked_at - b.question.asked_at);
}
