import { z } from 'zod';
import { milliseconds } from '../base/duration.ts';
import { isObject } from '../base/json.ts';
import { Origin } from '../base/surface.ts';
import type { Engine } from '../engine/engine.ts';
import { attentionAt, type Definition } from '../engine/record.ts';
import { keyOf, type Stored } from '../engine/records.ts';
import type { Secrets } from '../policy/secrets.ts';
import { FORMAT } from '../storage/records.ts';
import { type AuditEvent, auditWrite } from './audit.ts';
import type { Config } from './config.ts';
import { Format1, fromFormat1 } from './format-1.ts';
import { Input, Outcome, Question, Request, StepRecord } from './record.ts';

const REDACT_AFTER_MS = 15 * 60_000;

export type Requests = Engine<Request, AuditEvent>;
export type StoredRequest = Stored<Request>;

const threadOf = ({ surface, channel, thread }: Origin) => `${surface}:${channel}:${thread}`;

/** All by arrival, unless they say otherwise. */
export const indexes = {
  all: 'requests',
  thread: (origin: Origin) => `thread:${threadOf(origin)}`,
  person: ({ user }: Pick<Origin, 'user'>) => `person:${user}`,
  /** One person's unfinished requests. */
  open: ({ user }: Pick<Origin, 'user'>) => `open:${user}`,
  /** Those among the due ones that only have a refusal to post, by when they are due. */
  turnedAway: (surface: string) => `turned-away:${surface}`,
  /** Finished requests, by when only their shape is to be kept. */
  toRedact: 'redact',
};

export function newRequest(origin: Origin, input: Input, now: number): Request {
  const empty = { steps: {}, questions: [], deliveries: {}, outages: {} };
  return {
    format: FORMAT,
    origin,
    input,
    receivedAt: now,
    dueAt: now,
    inLine: false,
    setbacks: 0,
    private: false,
    ...empty,
  };
}

const upToDate = (stored: unknown) =>
  isObject(stored) && stored.format === 1 ? fromFormat1(Format1.parse(stored)) : stored;

const Remains = z.object({
  origin: Origin.optional().catch(undefined),
  message: Origin.optional().catch(undefined),
  input: Input.catch({ kind: 'words', text: '' }),
  skill: z.string().optional().catch(undefined),
  outcome: Outcome.optional().catch(undefined),
  private: z.boolean().catch(true),
});

const PARTS = new Map<string, z.ZodType>(Object.entries({ ...Request.shape, steps: StepRecord, questions: Question }));

/** Compiling the schema speeds every write up, and takes longer than a single command would save. */
const WRITES_BEFORE_COMPILING = 200;

/** What the engine needs to know about Skillbot's requests. */
export function defineRequests(config: Config, secrets: Secrets, now: () => number): Definition<Request, AuditEvent> {
  let writes = 0;
  let schema: z.ZodType = Request;
  const abandoned = ({ origin }: Pick<Request, 'origin'>): Outcome => ({
    status: 'failed',
    reply: [
      `I could not finish that, and cannot tell how far it got. Check before you ask again (request ${origin.id}).`,
    ],
  });
  return {
    parse: (stored) => Request.parse(upToDate(stored)),
    get schema() {
      if (++writes === WRITES_BEFORE_COMPILING) schema = z.compile(Request);
      return schema;
    },
    schemaOf: (field) => PARTS.get(field) ?? z.never(),
    idOf: ({ origin }) => origin.id,
    queueOf: ({ origin }) => origin.surface,
    lineOf: ({ origin }) => threadOf(origin),
    retentionMs: () => milliseconds(config.registry.retention),
    writeOf: (event, request, order) => auditWrite({ event, request, order, at: now() }, config.registry, secrets),
    abandoned,

    salvage(stored) {
      const { message, origin = message, input, outcome, ...rest } = Remains.safeParse(stored).data ?? {};
      if (!origin || !input) return undefined;
      // The requester gets a failure reply, unless they have had their answer.
      const ending = outcome ? { outcome, dueAt: undefined } : { outcome: abandoned({ origin }) };
      return { ...newRequest(origin, input, now()), ...rest, ...ending };
    },

    indexesOf(request, isOver) {
      const { origin, input, receivedAt, outcome, overload, deliveries } = request;
      if (input.kind === 'notice') return [];
      // A post that replies to nothing can become the start of a thread.
      const threads = origin.anchor ? [] : Object.values(deliveries).flatMap(({ reference }) => reference ?? []);
      const places: [string, number][] = [
        indexes.all,
        indexes.person(origin),
        ...[origin.thread, ...threads].map((thread) => indexes.thread({ ...origin, thread })),
        ...(outcome || overload ? [] : [indexes.open(origin)]),
      ].map((index) => [index, receivedAt]);
      if (overload && !isOver) places.push([indexes.turnedAway(origin.surface), attentionAt(request) ?? receivedAt]);
      if (isOver && config.registry.trace.content === 'shape' && !request.redacted)
        places.push([indexes.toRedact, now() + REDACT_AFTER_MS]);
      return places;
    },
  };
}

/** Asks for a request to be withdrawn or stopped. False if it is over already, or does not exist. */
export async function cancel(requests: Requests, requestId: string, by: string, successor?: string): Promise<boolean> {
  const stored = await requests.read(keyOf(requestId));
  if (!stored || stored.request.outcome) return false;
  const [, isInTime] = await requests.interrupt(stored, (draft, audit) => {
    if (draft.outcome) return false;
    draft.cancelledBy = by;
    draft.correctedBy ??= successor;
    draft.dueAt = requests.now();
    audit({ event: 'cancelled', by, detail: '' });
    return true;
  });
  return isInTime;
}
