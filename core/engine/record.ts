import { z } from 'zod';
import { StoredJson } from '../base/json.ts';
import { FORMAT } from '../storage/records.ts';
import type { Write } from '../storage/store.ts';

const StepState = z.enum(['idle', 'running', 'waiting', 'done', 'failed']);

export const EngineStep = z.object({
  state: StepState,
  /** Left out for a step that has run straight through. */
  history: z.array(z.tuple([StepState, z.number()])).optional(),
  startedAt: z.number(),
  endedAt: z.number().optional(),
  result: StoredJson.optional(),
  /** Why it ended without a result. */
  error: z.string().optional(),
});
export type EngineStep = z.infer<typeof EngineStep>;

/** A step's latest states, with when each began. */
export function historyOf({ history, state, startedAt, endedAt }: EngineStep): NonNullable<EngineStep['history']> {
  if (history || state === 'idle') return history ?? [];
  const start: [EngineStep['state'], number] = ['running', startedAt];
  return state === 'running' ? [start] : [start, [state, endedAt ?? startedAt]];
}

export const EngineQuestion = z.object({
  id: z.string(),
  /** The path of the step that asked. */
  step: z.string(),
  /** Tells a step's questions apart, so that an answer is only ever used for what it was given to. */
  topic: z.string(),
  state: z.enum(['open', 'answered', 'expired', 'withdrawn']),
  askedAt: z.number().optional(),
  expiresAt: z.number().optional(),
  /** The request is entered again at this time, if the question is still open. */
  remindAt: z.number().optional(),
  /** An option that becomes valid later. */
  later: z.object({ option: z.string(), at: z.number() }).optional(),
});
export type EngineQuestion = z.infer<typeof EngineQuestion>;

/** What running work last reported: a line of progress, or the text that it is writing. */
export const Activity = z.object({ progress: z.string().optional(), draft: z.string().optional() });
export type Activity = z.infer<typeof Activity>;

export const EngineFields = z.object({
  format: z.literal(FORMAT),
  /** Orders the requests of a line, even if clocks differ or step back. */
  receivedAt: z.number(),
  /** It holds a place in its line, until it first waits or ends. */
  inLine: z.boolean(),
  /** When it next needs attention. */
  dueAt: z.number().optional(),
  lease: z.object({ owner: z.string(), until: z.number() }).optional(),
  /** Crashes and internal errors since it last waited. */
  setbacks: z.number(),
  cancelledBy: z.string().optional(),
  /** The time that workers have spent on it, without the waits. */
  workedMs: z.number().optional(),
});

/** What the engine knows of a request. */
export interface Durable extends z.infer<typeof EngineFields> {
  /** By path: the step ids from the top, joined with slashes. */
  steps: Record<string, EngineStep>;
  questions: EngineQuestion[];
  outcome?: unknown;
}

/** Changes the draft in place. It may run again on a newer draft, and must do nothing else. */
export type Edit<R, Event, T = void> = (draft: R, emit: (event: Event) => void) => T;

/** What the engine's user says about its own kind of request. */
export interface Definition<R extends Durable, Event> {
  /** For a stored record of any format. */
  parse(stored: unknown): R;
  /** For a whole record of this format. */
  schema: z.ZodType;
  /** For one field, or one of the `steps` or `questions`. */
  schemaOf(field: string): z.ZodType;
  /** What takes the place of a record that cannot be read. */
  salvage(stored: unknown): R | undefined;
  idOf(request: R): string;
  /** The workers that may advance it. */
  queueOf(request: R): string;
  /** A line is a FIFO queue: requests with the same line run one after the other. */
  lineOf(request: R): string;
  /** Its places in the user's own indexes. */
  indexesOf(request: R, isOver: boolean): [index: string, at: number][];
  /** How long it is kept once it is over. */
  retentionMs(): number;
  /** Stored in the same commit as the change that it tells of. */
  writeOf(event: Event, request: R, order: number): Write;
  /** The outcome of one that can go no further, and whose effects are not known. */
  abandoned(request: R): R['outcome'];
}

export const openQuestions = <R extends Durable>(request: R): R['questions'][number][] =>
  request.questions.filter((question) => question.state === 'open');

/** When a worker should look at the request next. Undefined while only a person can move it, and once it is over. */
export const attentionAt = ({ lease, dueAt }: Durable) => lease?.until ?? dueAt;

export const isOver = (request: Durable) => request.outcome !== undefined && attentionAt(request) === undefined;

export function end<R extends Durable>(draft: R, outcome: R['outcome']): void {
  draft.outcome = outcome;
  for (const question of openQuestions(draft)) question.state = 'withdrawn';
}
