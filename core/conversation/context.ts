import { type Attachment, plainText } from '../base/content.ts';
import { THREAD_LIMITS } from '../base/surface.ts';
import { askedFor, isWork, succeeded } from '../request/record.ts';
import type { Context } from '../routing/context.ts';
import type { Source } from '../routing/reading/borrow.ts';
import type { ConversationDeps } from './deps.ts';
import { type Arrival, before } from './follow-ups/thread.ts';

/** Where there is no thread, as in a DM, "it" cannot mean what was asked longer ago than this. */
const RECENT_MS = 3_600_000;

interface Entry extends Source {
  at: number;
  /** It is the bot's own answer. */
  isAnswer?: boolean;
}

interface ThreadContext extends Context {
  /** Those of each message, latest first. */
  files(): Promise<Attachment[][]>;
  /** What people and other bots wrote or forwarded, oldest first. */
  said(): Promise<string[]>;
}

/** When a message was written, and what came before it. The thread is read at most once, and is not stored. */
export function contextOf(deps: ConversationDeps, arrival: Arrival): ThreadContext {
  const { user, late, sentAt } = arrival.origin;
  let reading: Promise<Entry[]> | undefined;
  const thread = () => {
    reading ??= readThread(deps, arrival);
    return reading;
  };
  return {
    thread,
    said: async () => (await thread()).flatMap(({ text, isAnswer }) => (text && !isAnswer ? text : [])).reverse(),
    files: async () =>
      (await thread()).flatMap(({ attachments = [] }) => (attachments.length > 0 ? [attachments] : [])),
    moment: async () => ({
      now: late ? sentAt : (arrival.receivedAt ?? deps.requests.now()),
      zone: await deps.directory.timeZoneOf(user),
    }),
  };
}

/** Latest first. It holds only what the readers of this thread could see. */
async function readThread(deps: ConversationDeps, arrival: Arrival): Promise<Entry[]> {
  const { origin } = arrival;
  // Without the thread, the person is asked for what it would have given.
  const said =
    (await deps.surfaces
      .find(origin.surface)
      ?.readThread?.(origin)
      .catch(() => [])) ?? [];
  const entries = said.map(({ isForBot, ...rest }, place): Entry => ({ ...rest, isTopic: place === 0 && !isForBot }));
  const answers: Entry[] = [];
  const since = said[0]?.at ?? origin.sentAt - RECENT_MS;
  for await (const { request } of before(deps, arrival)) {
    const { sentAt: at, forwarded } = request.origin;
    if (
      at < Math.min(since, origin.sentAt - RECENT_MS) ||
      request.redacted ||
      !deps.visibility.showsExchange(origin, request)
    )
      continue;
    // The answer as it was shown, since a result may hold more than the thread saw.
    const own = isWork(request)
      ? [
          { args: askedFor(request).args },
          { text: request.outcome && succeeded(request.outcome) ? plainText(request.outcome.reply) : undefined },
        ]
      : [];
    answers.push(...own.map((source) => ({ ...source, at, isAnswer: true })), {
      at,
      text: forwarded,
      isTopic: true,
      attachments: request.origin.attachments,
    });
  }
  const forwarded: Entry = { at: Number.POSITIVE_INFINITY, text: origin.forwarded, isTopic: true };
  return [forwarded, ...answers, ...entries.reverse()]
    .sort((a, b) => b.at - a.at)
    .map(({ text, ...rest }) => ({ ...rest, text: text && deps.secrets.mask(text).slice(0, THREAD_LIMITS.characters) }))
    .filter(({ text, args, attachments }) => text || args || attachments?.length);
}
