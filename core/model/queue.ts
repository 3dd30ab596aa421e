import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { z } from 'zod';
import { reasonOf } from '../base/errors.ts';
import { SharedValue } from '../storage/shared-value.ts';
import type { Store } from '../storage/store.ts';
import { type Model, PRIORITIES } from './model.ts';

const POLL_MS = 40;
/** How long a dead process keeps its place. */
const TICKET_MS = 6000;
const RENEW_EVERY_MS = 2000;
const MAX_WAITING_PER_SLOT = 16;

const Ticket = z.object({ id: z.string(), rank: z.number(), running: z.boolean(), until: z.number() });
type Ticket = z.infer<typeof Ticket>;

export interface QueueSettings {
  concurrency: number;
  maxWaitMs: number;
}

/**
 * Lets only so many calls reach the model at once, counted over all processes, the most urgent first. A call that
 * finds the line full, or waits too long, gets no answer, and its caller goes on without the model.
 */
export function queued(model: Model, store: Store, { concurrency, maxWaitMs }: QueueSettings, log: Logger): Model {
  const line = new SharedValue(store, 'model-queue', z.array(Ticket).default([]));
  const alive = (tickets: Ticket[]) => tickets.filter((ticket) => ticket.until > Date.now());

  /** Joins the queue, renews the ticket or takes a free place. */
  function attend(all: Ticket[], id: string, rank: number): Ticket[] {
    const tickets = alive(all);
    const mine = tickets.find((ticket) => ticket.id === id);
    const ahead = tickets.filter((ticket, at) => {
      const earlier = !mine || at < tickets.indexOf(mine);
      return ticket !== mine && (ticket.running || ticket.rank < rank || (ticket.rank === rank && earlier));
    });
    if (!mine && ahead.length >= concurrency * (1 + MAX_WAITING_PER_SLOT)) return all;
    const running = mine?.running || ahead.length < concurrency;
    if (mine?.running === running && mine.until - Date.now() > TICKET_MS - RENEW_EVERY_MS) return all;
    const renewed = { id, rank, running, until: Date.now() + TICKET_MS };
    return mine ? tickets.with(tickets.indexOf(mine), renewed) : [...tickets, renewed];
  }

  return {
    id: model.id,
    async complete(prompt) {
      const id = randomUUID();
      const rank = PRIORITIES.indexOf(prompt.priority);
      const check = async () => (await line.change((all) => attend(all, id, rank))).find((ticket) => ticket.id === id);
      const deadline = Date.now() + maxWaitMs;
      let renewing: Promise<unknown> | undefined;
      let renewal: NodeJS.Timeout | undefined;
      try {
        for (let ticket = await check(); !ticket?.running; ticket = await check()) {
          if (prompt.signal?.aborted) return undefined;
          if (!ticket || Date.now() > deadline) return void log.warn('The model is too busy, so I went on without it');
          await sleep(POLL_MS);
        }
        renewal = setInterval(() => {
          renewing = check().catch(() => {});
        }, RENEW_EVERY_MS);
        return await model.complete(prompt);
      } catch (error) {
        return void log.warn(`The model's queue failed, so I went on without it: ${reasonOf(error)}`);
      } finally {
        clearInterval(renewal);
        await renewing;
        // A ticket that cannot be handed back runs out.
        await line.change((all) => alive(all).filter((ticket) => ticket.id !== id)).catch(() => {});
      }
    },
  };
}
