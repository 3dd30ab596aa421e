import { z } from 'zod';
import { plainText } from '../../base/content.ts';
import { milliseconds } from '../../base/duration.ts';
import type { Origin } from '../../base/surface.ts';
import { asData, DATA_RULE, fit } from '../../model/budget.ts';
import type { Turn } from '../../model/model.ts';
import { type Request, spelledOut } from '../../request/record.ts';
import { indexes } from '../../request/requests.ts';
import { SharedValue } from '../../storage/shared-value.ts';
import type { ConversationDeps } from '../deps.ts';

/** The latest exchanges, which a prompt has room for word for word. */
const RECENT = 3;
/** Older ones are folded into the summary so many at a time. */
const FOLD_AT = 4;
const TURN_TOKENS = 150;
const SUMMARY_TOKENS = 200;

const Summary = z.object({ text: z.string(), until: z.number() }).default({ text: '', until: 0 });

const summaryOf = ({ requests: { store }, config: { registry } }: ConversationDeps, origin: Origin) =>
  new SharedValue(store, `summary:${indexes.thread(origin)}`, Summary, milliseconds(registry.retention));

/** Oldest first, and only what the readers of this thread have seen. */
async function exchanges(
  deps: ConversationDeps,
  origin: Origin,
  from: number,
  to: number,
  limit: number,
): Promise<Request[]> {
  const found: Request[] = [];
  for await (const { request } of deps.requests.latestIn(indexes.thread(origin), { from, to, limit: 3 * limit })) {
    const wasSeen = deps.visibility.showsExchange(origin, request);
    if (wasSeen && !request.redacted && request.outcome?.reply.length && request.receivedAt > from)
      found.unshift(request);
    if (found.length === limit) break;
  }
  return found;
}

const turnsOf = ({ input, outcome }: Request): Turn[] => [
  { role: 'user', content: fit(spelledOut(input), TURN_TOKENS) },
  { role: 'assistant', content: fit(plainText(outcome?.reply ?? []), TURN_TOKENS) },
];

/** What the thread's older exchanges came to. Empty while it is short. */
export async function summaryIn(deps: ConversationDeps, origin: Origin): Promise<string> {
  return (await summaryOf(deps, origin).read()).text;
}

/** Folds the exchanges that have left the recent ones into the thread's summary, once there are enough of them. */
export async function foldThread(
  deps: ConversationDeps,
  { origin, receivedAt }: Request,
  signal: AbortSignal,
): Promise<void> {
  const summary = summaryOf(deps, origin);
  const before = await summary.read();
  const old = (await exchanges(deps, origin, before.until, receivedAt, RECENT + 2 * FOLD_AT)).slice(0, -RECENT);
  const last = old.at(-1);
  if (!last || old.length < FOLD_AT) return;
  const transcript = old.flatMap(turnsOf).map(({ role, content }) => `${role}: ${content}`);
  const answer = await deps.config.model?.complete({
    name: 'summary',
    turns: [
      {
        role: 'system',
        content: `Summarise this conversation in at most 80 words. Keep names, numbers and decisions. ${DATA_RULE}`,
      },
      { role: 'user', content: asData([before.text, ...transcript].join('\n').trim()) },
    ],
    maxTokens: SUMMARY_TOKENS,
    priority: 'background',
    signal,
  });
  const text = fit(answer?.text ?? '', SUMMARY_TOKENS);
  if (text)
    await summary.change((current) => (current.until === before.until ? { text, until: last.receivedAt } : current));
}
