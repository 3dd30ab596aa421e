/** How long a place is kept for a request that was called back. It may have gone to another process. */
const KEEP_PLACE_MS = 2000;

/**
 * A burst of quick steps clears within this, and giving up the worker would cost each of them two writes and a post.
 * It is counted in ticks, since a busy process takes far longer than a tick to read the answers that they wait for.
 */
const BURST = { ticks: 10, tickMs: 10 };

export interface Ticket {
  /** The request's key, and the path of its step. */
  key: string;
  path: string;
  receivedAt: number;
}

interface Waiter extends Ticket {
  /** Set while it waits in this process. */
  resolve?: ((isAdmitted: boolean) => void) | undefined;
  /** Set once it has been called back. */
  timer?: NodeJS.Timeout | undefined;
}

interface Lane {
  running: number;
  /** In the order of arrival. */
  queue: Waiter[];
}

/**
 * Lets only so many steps of one name run at once in this process, in the order in which their requests came. As many
 * may wait in memory. Any more give up their worker but keep their place, and are called back as it comes near.
 */
export class Throttle {
  readonly #limit: () => number;
  readonly #resume: (key: string) => Promise<boolean>;
  readonly #lanes = new Map<string, Lane>();
  #isClosed = false;

  /** `resume` resolves to false if the request no longer waits. */
  constructor(limit: () => number, resume: (key: string) => Promise<boolean>) {
    this.#limit = limit;
    this.#resume = resume;
  }

  /** Resolves to the function that gives the place back, or to undefined if the request has to come again. */
  async enter(name: string, ticket: Ticket, cancelled: AbortSignal): Promise<(() => void) | undefined> {
    const lane = this.#lanes.get(name) ?? { running: 0, queue: [] };
    this.#lanes.set(name, lane);
    const isFree = lane.running < this.#limit() && lane.queue.length === 0;
    if (isFree) lane.running++;
    if (!isFree && !(await this.#wait(lane, ticket, cancelled))) return undefined;
    return () => {
      lane.running--;
      this.#moveUp(lane);
    };
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /** Starts no more steps, so that another process takes the waiting ones. */
  close(): void {
    this.#isClosed = true;
    for (const lane of this.#lanes.values()) for (const waiter of [...lane.queue]) this.#remove(lane, waiter, false);
  }

  #wait(lane: Lane, ticket: Ticket, cancelled: AbortSignal): Promise<boolean> | false {
    if (this.#isClosed) return false;
    const waiter: Waiter = lane.queue.find(({ key, path }) => key === ticket.key && path === ticket.path) ?? {
      ...ticket,
    };
    if (!lane.queue.includes(waiter))
      lane.queue.splice(lane.queue.findLastIndex(({ receivedAt }) => receivedAt <= ticket.receivedAt) + 1, 0, waiter);
    clearTimeout(waiter.timer);
    waiter.timer = undefined;
    const isFarBack = () => lane.queue.indexOf(waiter) >= this.#limit();

    return new Promise((resolve) => {
      waiter.resolve = resolve;
      const leaveAfter = (ticks: number) => {
        if (!isFarBack() || waiter.resolve !== resolve) return;
        if (ticks > 0) return void setTimeout(leaveAfter, BURST.tickMs, ticks - 1);
        waiter.resolve = undefined;
        resolve(false);
      };
      leaveAfter(BURST.ticks);
      // A cancelled request skips the queue, since it will only stop.
      if (cancelled.aborted) this.#remove(lane, waiter, true);
      cancelled.addEventListener('abort', () => waiter.resolve === resolve && this.#remove(lane, waiter, true));
      this.#moveUp(lane);
    });
  }

  #moveUp(lane: Lane): void {
    while (lane.running < this.#limit() && lane.queue[0]?.resolve) this.#remove(lane, lane.queue[0], true);
    for (const waiter of lane.queue.slice(0, this.#limit()).filter(({ resolve, timer }) => !resolve && !timer)) {
      const giveUp = () => {
        if (waiter.resolve) return;
        this.#remove(lane, waiter, false);
        this.#moveUp(lane);
      };
      waiter.timer = setTimeout(giveUp, KEEP_PLACE_MS).unref();
      this.#resume(waiter.key).then((isComing) => isComing || giveUp(), giveUp);
    }
  }

  #remove(lane: Lane, waiter: Waiter, isAdmitted: boolean): void {
    const at = lane.queue.indexOf(waiter);
    if (at < 0) return;
    lane.queue.splice(at, 1);
    clearTimeout(waiter.timer);
    if (isAdmitted) lane.running++;
    waiter.resolve?.(isAdmitted);
  }
}
