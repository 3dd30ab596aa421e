import type { Urgency } from '../model/model.ts';
import type { Source } from './reading/borrow.ts';
import type { Moment } from './reading/times.ts';

/** What surrounds a message. Each part is asked for only if the message needs it. */
export interface Context {
  /** Without it, the model is not asked. */
  urgency?: Urgency | undefined;
  moment?(): Promise<Moment>;
  /** What was said before in the thread, latest first. */
  thread?(): Promise<Source[]>;
}

/** With the other parts of the same message, which are nearer than anything in the thread. */
export function withSources(context: Context, sources: Source[]): Context {
  return { ...context, thread: async () => [...sources, ...((await context.thread?.()) ?? [])] };
}
