import { randomUUID } from 'node:crypto';
import { klona } from 'klona/json';
import { milliseconds } from '../duration.ts';
import { digest } from '../json.ts';
import type { Runtime } from '../runtime.ts';
import { FORMAT, problemIn, readRecord } from '../storage/records.ts';
import type { Bounds, Write } from '../storage/store.ts';
import { Message } from '../surface.ts';
import { AUDIT_INDEX, type Audit, type AuditEntry } from './audit.ts';
import { type Outcome, Request } from './record.ts';

const REDACT_AFTER_MS = 15 * 60_000;
const NEVER = Number.MAX_SAFE_INTEGER;

/** Short and plain whatever the `request_id` holds, so that it fits in a job id and on a button. */
export const keyOf = (requestId: string) => `r${digest(requestId).slice(0, 20)}`;

export const indexes = {
  /** Every request that is not at rest, by when it next needs attention. */
  due: (surface: string) => `due:${surface}`,
  /** The requests of one thread that have yet to wait or end, by arrival. */
  line: ({ surface, channel, thread }: Message) => `line:${surface}:${channel}:${thread}`,
  /** Every request of one thread, by arrival. */
  thread: ({ surface, channel, thread }: Message) => `thread:${surface}:${channel}:${thread}`,
  /** One person's unfinished requests, by arrival. */
  open: ({ user }: Message) => `open:${user}`,
  /** Those among the due ones that only have a refusal to post. */
  turnedAway: (surface: string) => `turned-away:${surface}`,
  /** Every request, by arrival. */
  all: 'requests',
  /** Finished requests, by when only their shape is to be kept. */
  toRedact: 'redact',
};

export interface Snapshot {
  key: string;
  version: number;
  request: Request;
}

/** Changes the draft in place. It may run again on a newer draft, and must do nothing else. */
export type Edit<T = void> = (draft: Request, audit: Audit) => T;

/** A record that could not be read back is never written. */
export class InvalidRecord extends Error {}

export const damaged = ({ id }: Message): Outcome => ({
  status: 'failed',
  reply: [
    `I could not keep track of that, and cannot tell how far it got. Check before you ask again (request ${id}).`,
  ],
});

export async function read(runtime: Runtime, key: string): Promise<Snapshot | undefined> {
  const { version, value: request } = await readRecord(runtime.store, key, Request, (value) => {
    const message = Message.safeParse(Object(value).message).data;
    if (!message) return undefined;
    // Its person still gets a word, unless they have had their answer.
    const outcome = { ...damaged(message), ...(Object(value).outcome && { reply: [] }) };
    const request = { ...newRequest(runtime, message, false), private: Boolean(Object(value).private), outcome };
    return writeOf(runtime, { key, version: 0, request });
  });
  return request && { key, version, request };
}

/** The requests in an index, latest first, read one by one. The one with the key `except` is not read. */
export async function* latestIn(
  runtime: Runtime,
  index: string,
  { except, ...bounds }: Bounds & { except?: string },
): AsyncGenerator<Snapshot> {
  for (const key of await runtime.store.range(index, { ...bounds, latestFirst: true })) {
    const snapshot = key === except ? undefined : await read(runtime, key);
    if (snapshot) yield snapshot;
  }
}

let lastArrival = 0;

export function newRequest({ now: clock }: Runtime, message: Message, inLine: boolean): Request {
  const now = clock();
  // Messages of one millisecond keep their order.
  lastArrival = Math.floor(lastArrival) === now ? lastArrival + 1 / 1024 : now;
  return {
    format: FORMAT,
    message,
    receivedAt: lastArrival,
    inLine,
    dueAt: now,
    setbacks: 0,
    private: false,
    steps: {},
    questions: [],
    deliveries: {},
    outages: {},
  };
}

/** False if the request exists already. */
export function create(runtime: Runtime, request: Request): Promise<boolean> {
  return runtime.store.commit([writeOf(runtime, { key: keyOf(request.message.id), version: 0, request })]);
}

/** One compare-and-set of the record, its indexes and its audit entries, retried until no one else got between. */
export async function update<T>(runtime: Runtime, known: Snapshot, edit: Edit<T>): Promise<[Snapshot, T]> {
  const { key } = known;
  for (let base: Snapshot | undefined = known; base; base = await read(runtime, key)) {
    const request = klona(base.request);
    const entries: Write[] = [];
    const result = edit(request, (entry) => entries.push(auditWrite(runtime, request, entry, entries.length)));
    if (await runtime.store.commit([writeOf(runtime, { ...base, request }), ...entries])) {
      return [{ key, version: base.version + 1, request }, result];
    }
  }
  throw new Error(`Record ${key} is gone`);
}

/** When a worker should look at the request next. Undefined while only a person can move it, and once it is over. */
export function attentionAt({ lease, dueAt }: Request): number | undefined {
  return lease?.until ?? dueAt;
}

/** Gives the request to this process's worker if that has room, or else queues it. Wakes for one version are one job. */
export function wake(runtime: Runtime, snapshot: Snapshot, { urgent = false } = {}): void {
  const { key, version, request } = snapshot;
  const { surface } = request.message;
  const worker = runtime.workers.get(surface);
  if (worker?.hasRoom()) worker.start(snapshot);
  else runtime.enqueue(surface, { id: `${key}-${version}`, key, urgent });
}

export function writeOf(runtime: Runtime, { key, version, request }: Snapshot): Write {
  const { error } = Request.safeParse(request);
  if (error) throw new InvalidRecord(`Record ${key} would not be valid (${problemIn(error)})`);
  const { message, receivedAt, outcome, inLine, deliveries } = request;
  const at = attentionAt(request);
  const over = outcome && at === undefined;
  // A post that replies to nothing can become the start of a thread.
  const threads = message.anchor ? [] : Object.values(deliveries).flatMap(({ reference }) => reference ?? []);
  const places = new Map([[indexes.all, receivedAt]]);
  for (const thread of [message.thread, ...threads]) places.set(indexes.thread({ ...message, thread }), receivedAt);
  if (inLine && !over) places.set(indexes.line(message), receivedAt);
  if (!outcome && !request.overload) places.set(indexes.open(message), receivedAt);
  if (!over && request.overload) places.set(indexes.turnedAway(message.surface), at ?? NEVER);
  if (!over) places.set(indexes.due(message.surface), at ?? NEVER);
  if (over && runtime.registry.trace.content === 'shape' && !request.redacted)
    places.set(indexes.toRedact, runtime.now() + REDACT_AFTER_MS);
  const ttlMs = over ? milliseconds(runtime.registry.retention) : undefined;
  return { key, version, value: JSON.stringify(request), ttlMs, indexes: places };
}

function auditWrite(runtime: Runtime, request: Request, entry: Parameters<Audit>[0], order: number): Write {
  const { message, skill } = request;
  const at = runtime.now();
  const whole: AuditEntry = {
    format: 1,
    at,
    request_id: message.id,
    requester: message.user,
    skill,
    channel: message.direct || message.unseen || request.private ? undefined : message.channel,
    ...entry,
  };
  const value = JSON.stringify(runtime.secrets.mask(whole));
  const { retention } = runtime.registry.audit;
  const ttlMs = retention === undefined ? undefined : milliseconds(retention);
  return { key: `audit:${order}:${randomUUID()}`, version: 0, value, ttlMs, indexes: new Map([[AUDIT_INDEX, at]]) };
}
