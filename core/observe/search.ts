import { ConfigError } from '../base/errors.ts';
import type { Filters, Found } from '../base/trace.ts';
import { keyOf } from '../engine/records.ts';
import { outcomeIn, type Request, spelledOut } from '../request/record.ts';
import { indexes } from '../request/requests.ts';
import type { ObserveDeps } from './deps.ts';
import { statusOf, summaryOf } from './trace.ts';

/** How many requests one page looks through, and how many it holds. */
const SEARCHED = 5000;
const PAGE = 100;

/** A page of the requests that pass every filter, latest first. A whole request id is found however old it is. */
export async function search(deps: ObserveDeps, filters: Filters): Promise<Found> {
  const { requests } = deps;
  const { q = '', person, thread, before } = filters;
  const stranger = [person, filters.approver].find((id) => id && !id.includes(':'));
  if (stranger) throw new ConfigError(`Write ${stranger} as an id with its platform in front, as in PLATFORM:ID.`);
  const exact = q ? await requests.read(keyOf(q.trim())) : undefined;
  if (exact) return { requests: [summaryOf(deps, exact.request)], next: null };
  const member = thread ? await requests.read(keyOf(thread)) : undefined;
  const index = member
    ? indexes.thread(member.request.origin)
    : person
      ? indexes.person({ user: person })
      : indexes.all;
  const passes = testFor(deps, { ...filters, thread: member ? undefined : thread });
  const found: Found['requests'] = [];
  let seen = 0;
  for await (const { request } of requests.latestIn(index, { ...(before && { to: before }), limit: SEARCHED + 1 })) {
    const isWanted = passes(request);
    if (++seen > SEARCHED || (isWanted && found.length === PAGE)) return { requests: found, next: request.receivedAt };
    if (isWanted) found.push(summaryOf(deps, request));
  }
  return { requests: found, next: null };
}

function testFor(deps: ObserveDeps, { q = '', skill, outcome, person, approver, thread }: Filters) {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const keepsWords = deps.config.registry.trace.content === 'full';
  return (request: Request): boolean => {
    const { origin, steps, questions, input } = request;
    const status = statusOf(request, deps.requests.now());
    const calls = Object.values(steps).flatMap(({ frozen, result }) =>
      frozen ? { skill: frozen.skill, status: outcomeIn(result)?.status ?? status } : [],
    );
    // With a skill, the outcome is that of its own step, which a chain or a fallback may have made good.
    const all =
      calls.some((call) => call.skill === request.skill) && skill
        ? calls
        : [...calls, { skill: request.skill, status }];
    const ends = skill ? all.filter((call) => call.skill === skill).map((call) => call.status) : [status];
    const decided = questions.flatMap(({ kind, votes }) => (kind === 'approval' ? votes.map(({ user }) => user) : []));
    if (ends.length === 0 || (outcome && !ends.includes(outcome))) return false;
    if ((person && origin.user !== person) || (thread && origin.thread !== thread)) return false;
    if (approver && !decided.includes(approver)) return false;
    // A search must not tell what masking or redaction hides.
    const text = words.length > 0 && keepsWords ? deps.secrets.mask(spelledOut(input)).toLowerCase() : '';
    const names = [origin.user, origin.channel, status, ...all.map((call) => call.skill)].map((name) =>
      name?.toLowerCase(),
    );
    return words.every((word) => names.includes(word) || text.includes(word));
  };
}

/** Oldest first. `name` is the id of any request in the thread, or what the thread is called on its surface. */
export async function threadOf(deps: ObserveDeps, name: string): Promise<Request[]> {
  const [latest] = (await search(deps, { thread: name })).requests;
  const member = latest && (await deps.requests.read(keyOf(latest.request_id)));
  const requests: Request[] = [];
  if (member)
    for await (const { request } of deps.requests.latestIn(indexes.thread(member.request.origin), { limit: PAGE }))
      requests.unshift(request);
  return requests;
}
