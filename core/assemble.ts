import type { Logger } from 'pino';
import { Background } from './base/background.ts';
import { shapeOf } from './base/shape-of.ts';
import type { Surfaces } from './base/surfaces.ts';
import type { ConversationDeps } from './conversation/deps.ts';
import { guideFor } from './conversation/guide.ts';
import { handle } from './conversation/handle.ts';
import { Inbox } from './conversation/inbox.ts';
import { learnFrom } from './conversation/learn.ts';
import { PersonMemory } from './conversation/memory/facts.ts';
import { schedulesFor } from './conversation/schedules/schedules.ts';
import { Engine } from './engine/engine.ts';
import { Throttle } from './engine/throttle.ts';
import type { Handler } from './engine/turn.ts';
import type { GateHooks, Host } from './gate/deps.ts';
import { Gate } from './gate/gate.ts';
import { historyFor } from './observe/history.ts';
import type { Secrets } from './policy/secrets.ts';
import { present } from './posts/activity.ts';
import { Outbox, type OutboxDeps } from './posts/outbox.ts';
import { Attachments } from './request/attachments.ts';
import type { AuditEvent } from './request/audit.ts';
import type { Config } from './request/config.ts';
import { Directory } from './request/directory.ts';
import { argsOf, type Request } from './request/record.ts';
import { defineRequests, type Requests } from './request/requests.ts';
import { Step } from './request/step.ts';
import { Visibility } from './request/visibility.ts';
import type { Store } from './storage/store.ts';

export interface Parts {
  config: Config;
  store: Store;
  surfaces: Surfaces;
  host: Host;
  secrets: Secrets;
  log: Logger;
  now(): number;
  leaseMs: number;
  /** When the store was last restored from a backup, or 0. */
  restoredAt: number;
  standIn?: GateHooks['standIn'];
  /** Called whenever this process releases a request. */
  onReleased(request: Request, hasJustEnded: boolean): void;
}

/** Builds the layers from the bottom up, and gives each what it names. */
export function assemble(parts: Parts) {
  const { config, store, surfaces, host, secrets, log, now, leaseMs } = parts;
  const background = new Background(log);

  const handler: Handler<Request, AuditEvent> = {
    run: (turn) => handle(new Step(turn, conversation), parts.restoredAt),
    present: (turn, run) => present(new Step(turn, posts), outbox, run),
    // Not a post, which would appear before the earlier answers.
    onQueued: ({ origin }) => background.start(() => surfaces.get(origin.surface).acknowledge(origin)),
    onReleased(request, hasJustEnded) {
      if (hasJustEnded) logEnding(request, parts);
      if (hasJustEnded) learnFrom(conversation, request, background);
      parts.onReleased(request, hasJustEnded);
    },
  };
  const definition = defineRequests(config, secrets, now);
  const requests: Requests = new Engine({ store, log, now, leaseMs, definition, handler, queues: surfaces.platforms });
  const throttle = new Throttle(
    () => config.registry.limits.per_skill,
    (key) => requests.resume(key),
  );

  const directory = new Directory(config, surfaces);
  const visibility = new Visibility(config, surfaces, directory);
  const attachments = new Attachments(store, surfaces, config);

  const hooks: GateHooks = {
    services: (step, { skill, channels, signal }) => ({
      chat: outbox.chatFor(step, channels),
      memory: new PersonMemory(conversation, step.origin),
      schedules: schedulesFor(conversation, step.origin, { skill, stepKey: step.key }, signal),
      history: historyFor({ ...conversation, now }, step.origin),
      ...guideFor(conversation, step.origin),
    }),
    async runAgent(step, cleared) {
      const { AgentRun } = await import('./conversation/loop/agent.ts');
      return new AgentRun(step.with(conversation), cleared).run();
    },
    notifyAdmins: (body) => outbox.notifyAdmins(body),
    standIn: parts.standIn,
  };
  const gate = new Gate({ config, directory, visibility, attachments, store, throttle, host, hooks, secrets, log });

  const posts: OutboxDeps = { config, surfaces, requests, attachments, secrets, log, now };
  const outbox = new Outbox(posts);

  const conversation: ConversationDeps = { config, requests, gate, directory, visibility, surfaces, secrets };
  return { conversation, posts, inbox: new Inbox(conversation), outbox, throttle, background };
}

export type Layers = ReturnType<typeof assemble>;

function logEnding(request: Request, { surfaces, log }: Parts): void {
  const { origin, outcome, skill, workedMs: ms } = request;
  const result = Array.isArray(outcome?.data) ? 'array' : typeof outcome?.data;
  const entry = { request_id: origin.id, skill, status: outcome?.status, ms, args: shapeOf(argsOf(request)), result };
  // A local surface shows the result itself, so its log line is only for debugging.
  const level = surfaces.isLocal(origin.surface) ? 'debug' : 'info';
  // A message that answers a question is part of the request that asked, and ends when that does.
  const isAnswer = request.answers !== undefined && outcome?.reply.length === 0;
  log[isAnswer ? 'debug' : level](entry, 'A request ended');
  for (const { source } of request.questions.flatMap(({ votes }) => votes))
    if (source?.startsWith(`${origin.surface}:`))
      log[level]({ ...entry, request_id: source, answered: origin.id }, 'A request ended');
}
