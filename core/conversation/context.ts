import { type Attachment, plainText } from '../base/content.ts';
import { THREAD_LIMITS } from '../base/surface.ts';
import { askedFor, isWork, spelledOut, succeeded } from '../request/record.ts';
import type { Context } from '../routing/context.ts';
import type { Source } from '../routing/reading/borrow.ts';
import type { Moment } from '../routing/reading/times.ts';
import type { ConversationDeps } from './deps.ts';
import { eventBehind } from './events.ts';
import { type Arrival, before } from './follow-ups/thread.ts';

/** Where there is no thread, as in a DM, "it" cannot mean what was asked longer ago than this. */
const RECENT_MS = 3_600_000;

/** Who wrote the bot's own answers, in a transcript. */
export const BOT = 'the bot';

interface Entry extends Source {
  at: number;
  /** For a model: who wrote it, and the words. */
  line?: { from: string; text: string } | undefined;
}

export interface ThreadContext extends Context {
  /** Those of each message, latest first. */
  files(): Promise<Attachment[][]>;
  /** What was written, forwarded, asked and answered, oldest first. */
  transcript(): Promise<{ from: string; text: string }[]>;
  moment(): Promise<Moment>;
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
    thread: async () => (await thread()).filter(({ text, args, attachments }) => text || args || attachments?.length),
    transcript: async () => (await thread()).flatMap(({ line }) => line ?? []).reverse(),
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
  const written = (from: string, words = '') => {
    const text = deps.secrets.mask(words).slice(0, THREAD_LIMITS.characters);
    return text ? { text, line: { from, text } } : {};
  };
  const entries = said.map(
    ({ isForBot, text, ...rest }, place): Entry => ({
      ...rest,
      ...written('someone', text),
      // The bot's own record has what it was asked.
      ...(isForBot && { line: undefined }),
      isTopic: place === 0 && !isForBot,
    }),
  );
  const answers: Entry[] = [];
  const since = said[0]?.at ?? origin.sentAt - RECENT_MS;
  for await (const { request } of before(deps, arrival)) {
    const { sentAt: at, forwarded, attachments, user } = request.origin;
    if (
      at < Math.min(since, origin.sentAt - RECENT_MS) ||
      request.redacted ||
      !deps.visibility.showsExchange(origin, request)
    )
      continue;
    // The answer as it was shown, since a result may hold more than the thread saw.
    const { text, line } = written(BOT, plainText(request.outcome?.reply ?? []));
    const hasResult = isWork(request) && request.outcome && succeeded(request.outcome);
    answers.push(
      { at, args: isWork(request) ? askedFor(request).args : undefined },
      { at, line, text: hasResult ? text : undefined },
      {
        at,
        line:
          request.input.kind === 'event'
            ? undefined
            : written(user === origin.user ? 'the asker' : 'someone', spelledOut(request.input)).line,
      },
      { at, attachments, isTopic: true, ...written('someone', forwarded) },
    );
  }
  // However long ago it was, the thread is about it. What the operator's templates took from it is surer than its words.
  const event = await eventBehind(deps, origin);
  const told: Entry[] = event
    ? [
        { at: event.at, args: event.args },
        { at: event.at, isTopic: true, ...written('someone', event.text) },
      ]
    : [];
  const forwarded: Entry = { at: Number.POSITIVE_INFINITY, isTopic: true, ...written('someone', origin.forwarded) };
  return [forwarded, ...answers, ...told, ...entries.reverse()].sort((a, b) => b.at - a.at);
}
