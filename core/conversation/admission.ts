import { isClient, isProgram } from '../base/ids.ts';
import type { Origin } from '../base/surface.ts';
import { dueIndex, keyOf } from '../engine/records.ts';
import type { Config } from '../request/config.ts';
import { indexes, type Requests } from '../request/requests.ts';

const MINUTE_MS = 60_000;

/** Keeps one person, or one flood, from taking all that the bot has. */
export class AdmissionControl {
  readonly #config: Config;
  readonly #requests: Requests;
  /** By person, the keys of the requests that are on their way to the store. */
  readonly #arriving = new Map<string, Set<string>>();
  #arrivals = 0;
  /** By surface. Counting takes as long as the queue is deep, so those who arrive together share one count. */
  readonly #depths = new Map<string, Promise<number>>();

  constructor(config: Config, requests: Requests) {
    this.#config = config;
    this.#requests = requests;
  }

  /**
   * Counts the request against its sender while `store` runs, which is given a function that says why to turn it away.
   */
  async admit<T>(origin: Origin, store: (overload: () => Promise<string | undefined>) => Promise<T>): Promise<T> {
    const own = this.#arriving.get(origin.user) ?? new Set();
    const [key, ahead] = [keyOf(origin.id), [...own]];
    this.#arriving.set(origin.user, own.add(key));
    const inFront = this.#arrivals++;
    try {
      return await store(() => this.#overloadOf(origin, ahead, inFront));
    } finally {
      this.#arrivals--;
      own.delete(key);
      if (own.size === 0) this.#arriving.delete(origin.user);
    }
  }

  #depthOf(surface: string): Promise<number> {
    const known = this.#depths.get(surface);
    if (known) return known;
    const depth = this.#requests.countActive(dueIndex(surface));
    this.#depths.set(surface, depth);
    setImmediate(() => this.#depths.delete(surface));
    return depth;
  }

  /** `ahead` are the sender's own requests that are still on their way, and `inFront` counts those of all senders. */
  async #overloadOf(origin: Origin, ahead: string[], inFront: number): Promise<string | undefined> {
    const requests = this.#requests;
    const { per_person, per_hook, queue: room } = this.#config.registry.limits;
    // Half of the queue is kept for people.
    const queue = isProgram(origin.user) ? Math.ceil(room / 2) : room;
    const arriving = ahead.filter((key) => this.#arriving.get(origin.user)?.has(key));
    const isHook = isProgram(origin.user) && !isClient(origin.user);
    // Each event is a post, and a platform takes about one a second in a channel.
    const recent = isHook
      ? await requests.store.range(indexes.person(origin), { from: requests.now() - MINUTE_MS, limit: per_hook })
      : [];
    if (isHook && new Set([...recent, ...arriving]).size >= per_hook)
      return `${origin.user} was sent ${per_hook} events within a minute, which is the limit.`;
    const [open, depth] = await Promise.all([
      requests.store.range(indexes.open(origin), { limit: per_person }),
      this.#depthOf(origin.surface),
    ]);
    if (new Set([...open, ...arriving]).size >= per_person)
      return `You have ${per_person} unfinished requests, which is the limit. Wait for some, or say "cancel all".`;
    if (depth + inFront < queue) return undefined;
    // Refusals are not counted, or one person's flood would shut everyone out.
    const beyondShare = [...this.#arriving.values()].reduce((sum, { size }) => sum + Math.max(size - per_person, 0), 0);
    const refused = beyondShare + (await requests.countActive(indexes.turnedAway(origin.surface)));
    const isFull = depth + inFront - refused >= queue;
    return isFull ? `I have ${queue} requests queued, which is the limit. Send it again in a while.` : undefined;
  }
}
