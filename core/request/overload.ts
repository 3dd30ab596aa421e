import type { Runtime } from '../runtime.ts';
import type { Message } from '../surface.ts';
import { LEASE_MS } from './lease.ts';
import { publish } from './posts/activity.ts';
import { type Step, Waiting } from './step.ts';
import { indexes, keyOf } from './storage.ts';

const MIN_PAUSE_MS = 1000;

interface Standing {
  /** Why it must be turned away. */
  overload: string | false;
  /** Nothing in its thread is ahead of it. */
  isFirst: boolean;
}

interface Lane {
  running: number;
  waiting: Set<(isLetIn: boolean) => void>;
}

/** What this process has in hand, so that no person and no skill takes all of it. */
export class Load {
  /** By key, the messages that are on their way to the store. */
  readonly #arriving = new Map<string, Message>();
  readonly #lanes = new Map<string, Lane>();
  #isClosed = false;

  /** Looks at what is ahead of the message, and has it stored. */
  async admit<T>(runtime: Runtime, message: Message, save: (standing: Standing) => Promise<T>): Promise<T> {
    const { store, registry } = runtime;
    const { per_person, queue } = registry.limits;
    const key = keyOf(message.id);
    const soon = { to: runtime.now() + LEASE_MS };
    const own: string[] = [];
    let isFirst = true;
    for (const [other, { user, thread }] of this.#arriving) {
      if (user === message.user) own.push(other);
      isFirst &&= thread !== message.thread;
    }
    this.#arriving.set(key, message);
    try {
      const [open, line, depth] = await Promise.all([
        store.range(indexes.open(message), { limit: per_person }),
        store.count(indexes.line(message)),
        store.count(indexes.due(message.surface), soon),
      ]);
      // Or one person's flood would close the door to everyone.
      const isFull = depth >= queue && depth - (await store.count(indexes.turnedAway(message.surface), soon)) >= queue;
      const overload =
        new Set([...open, ...own]).size >= per_person
          ? `You have ${per_person} unfinished requests, which is the limit. Wait for some, or say "cancel all".`
          : isFull && `I have ${queue} requests in hand, which is the limit. Send it again in a while.`;
      return await save({ overload, isFirst: isFirst && line === 0 });
    } finally {
      this.#arriving.delete(key);
    }
  }

  /**
   * Does the work once the skill has room. As many may wait here as may run. Any more give up their worker and come
   * back later, perhaps to another process.
   */
  async inTurn<T>({ runtime, lease }: Step, skill: string, work: () => Promise<T>): Promise<T> {
    const { per_skill } = runtime.registry.limits;
    const lane = this.#lanes.get(skill) ?? { running: 0, waiting: new Set() };
    this.#lanes.set(skill, lane);
    const hasPlace =
      lane.running < per_skill || lease.request.cancelledBy
        ? enter(lane)
        : lane.waiting.size < per_skill && !this.#isClosed && (await waitIn(lane, lease.cancelled));
    if (!hasPlace) {
      const waited = runtime.now() - lease.request.receivedAt;
      lease.retryAt = runtime.now() + Math.min(MIN_PAUSE_MS + waited / 4, LEASE_MS);
      publish(lease, { progress: `Waiting for its turn: ${skill} is busy.` });
      throw new Waiting();
    }
    try {
      return await work();
    } finally {
      lane.running -= 1;
      const [next] = lane.waiting;
      if (lane.running < per_skill) next?.(true);
    }
  }

  /** Leaves what has not begun to another process. */
  close(): void {
    this.#isClosed = true;
    for (const lane of this.#lanes.values()) for (const waiter of lane.waiting) waiter(false);
  }
}

function enter(lane: Lane): true {
  lane.running += 1;
  return true;
}

/** A request that is cancelled goes in at once, only to stop. */
function waitIn(lane: Lane, cancelled: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const waiter = (isLetIn: boolean) => resolve(lane.waiting.delete(waiter) && isLetIn && enter(lane));
    lane.waiting.add(waiter);
    cancelled.addEventListener('abort', () => waiter(true));
  });
}
