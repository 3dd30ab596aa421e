import { plainText } from '../base/content.ts';
import type { Origin } from '../base/surface.ts';
import type { DryRun } from '../base/trace.ts';
import { keyOf } from '../engine/records.ts';
import type { PostDeps } from '../posts/post.ts';
import { wordsOf } from '../posts/posts.ts';
import { type Frozen, type Outcome, outcomeIn } from '../request/record.ts';
import { newRequest } from '../request/requests.ts';
import type { Routing } from '../routing/routing.ts';
import type { Stage } from './replay.ts';
import { describeCall, describeRouting, routingOf, statusOf } from './trace.ts';

const NOT_RUN = 'It was not run.';

/** Only the documents are searched, since what they say decides where a question goes. */
export function holdBack(path: string, { approval }: Frozen): Outcome | undefined {
  return path.startsWith('route/') && !approval ? undefined : { status: 'cancelled', reply: [NOT_RUN] };
}

/** Takes a message the way that any other goes, on a core whose gate runs nothing. */
export async function dryRun(deps: Stage & PostDeps, origin: Origin, text: string): Promise<DryRun> {
  await deps.requests.create(newRequest(origin, { kind: 'words', text }, deps.now()));
  await deps.requests.advance(keyOf(origin.id));
  const stored = await deps.requests.read(keyOf(origin.id));
  if (!stored) throw new Error('The dry run left no record');
  const request = deps.secrets.mask(stored.request);
  const routing = routingOf(request);
  const steps = Object.values(request.steps);
  const wouldRun = steps.some(({ result }) => outcomeIn(result)?.reply.includes(NOT_RUN));
  const frozen = Object.entries(request.steps).flatMap(([path, step]) =>
    path.startsWith('route/') ? [] : (step.frozen ?? []),
  );
  const calls = frozen.map((each) => ({ ...describeCall(each), preview: each.preview }));
  const asks = calls.some(({ approval }) => approval);
  return {
    status: wouldRun ? (asks ? 'needs_approval' : 'would_run') : statusOf(request, deps.now()),
    routing: routing ? describeRouting(routing) : null,
    reading: routing ? deps.secrets.mask(await readingOf(deps, routing, text)) : [],
    calls,
    says: wouldRun ? null : plainText(wordsOf(deps, request)),
  };
}

function readingOf({ config }: Stage, { parts, candidates: [first], verdict }: Routing, text: string) {
  const isRead = first && first.line === undefined && verdict !== 'none';
  return Promise.all(
    (parts ?? (isRead ? [{ skill: first.skill, text }] : [])).map(async (part) => {
      const { picks, unused, unknown, objection } = await config.router.interpret([part], {});
      const unplaced = [...unused, ...unknown.filter((word) => !unused.some((words) => words.includes(word)))];
      const args = picks.map((pick) => pick.args ?? {});
      return { ...part, args, unplaced, objection: objection ? `${objection.kind}: ${objection.words}` : null };
    }),
  );
}
