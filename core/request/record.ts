import { z } from 'zod';
import { Part } from '../content.ts';
import { Json, JsonObject } from '../json.ts';
import { Approval, Effect } from '../policy/rules.ts';
import { Failure } from '../skill/result.ts';
import { Message } from '../surface.ts';

/** Raise this, with a migration, whenever a stored request would read differently. */
export const FORMAT = 1;

/** How a step or a whole request ended. */
export const Outcome = z.object({
  status: z.enum(['done', 'partial', 'failed', 'refused', 'no_skill', 'denied', 'expired', 'cancelled']),
  reply: z.array(Part),
  data: Json.optional(),
  confidence: z.number().optional(),
  error: Failure.optional(),
});
export type Outcome = z.infer<typeof Outcome>;

/** An action as it was prepared. This is what the card shows and what runs. */
export const Frozen = z.object({
  skill: z.string(),
  revision: z.string(),
  args: Json,
  action: Json,
  preview: z.string(),
  effect: Effect,
  idempotent: z.boolean(),
  allow: z.array(z.string()),
  approval: Approval.nullable(),
});
export type Frozen = z.infer<typeof Frozen>;

/** One line of the ledger. It is stored before the effect; with no outcome, the effect may have happened. */
export const Attempt = z.object({
  startedAt: z.number(),
  deadline: z.number(),
  doubt: z.string().optional(),
  outcome: Outcome.optional(),
});
export type Attempt = z.infer<typeof Attempt>;

/** A step that has no record yet is idle. */
export const StepRecord = z.object({
  state: z.enum(['running', 'waiting', 'done', 'failed']),
  startedAt: z.number(),
  endedAt: z.number().optional(),
  result: Json.optional(),
  /** Why it ended without a result. */
  error: z.string().optional(),
  frozen: Frozen.optional(),
  attempts: z.array(Attempt),
});
export type StepRecord = z.infer<typeof StepRecord>;

export const Vote = z.object({
  user: z.string(),
  value: z.string(),
  at: z.number(),
  /** The id of the message or click that gave it, so that a second copy changes nothing. */
  source: z.string().optional(),
});
export type Vote = z.infer<typeof Vote>;

export const Question = z.object({
  id: z.string(),
  step: z.string(),
  /** Tells a step's questions apart, so that an answer is only ever used for what it was given to. */
  topic: z.string(),
  kind: z.enum(['choice', 'form', 'approval', 'unknown']),
  body: z.array(Part),
  /** The valid answers; for a form, the fields. */
  options: z.array(z.string()),
  /** An option that becomes valid later. */
  later: z.object({ option: z.string(), at: z.number() }).optional(),
  /** The roles and people who may answer. */
  by: z.array(z.string()),
  /** Someone in `by` who may only deny. */
  except: z.string().optional(),
  /** How many must approve. Any other answer decides at once. */
  count: z.number(),
  /** People who get a copy, because they cannot see the original. */
  copies: z.array(z.string()),
  /** The original goes to the requester alone. */
  private: z.boolean(),
  expiresAt: z.number().optional(),
  /** The person has asked for something else since, so only `field=value` still answers this form. */
  passedOver: z.boolean().optional(),
  state: z.enum(['open', 'answered', 'expired', 'withdrawn']),
  votes: z.array(Vote),
});
export type Question = z.infer<typeof Question>;

/** What became of one page of one post. */
export const Delivery = z.object({
  /** Of the page as the platform has it, or may have it. */
  digest: z.string(),
  triedAt: z.number(),
  reference: z.string().optional(),
  abandoned: z.boolean().optional(),
});
export type Delivery = z.infer<typeof Delivery>;

export const Correction = z.object({
  text: z.string(),
  rejected: z.array(z.string()),
  private: z.boolean(),
  /** What the person must know of the earlier request before they pick again. */
  caution: z.array(Part),
});

export const Request = z.object({
  format: z.literal(FORMAT),
  message: Message,
  receivedAt: z.number(),
  /** Holds a place in its thread, until it first waits or ends. */
  inLine: z.boolean(),
  /** When it next needs attention. */
  dueAt: z.number().optional(),
  lease: z.object({ owner: z.string(), until: z.number() }).optional(),
  /** Crashes and internal errors since it last came to rest. */
  setbacks: z.number(),
  cancelledBy: z.string().optional(),
  /** The result is for the requester alone. */
  private: z.boolean(),
  /** Set when this request takes up the words of an earlier one, which went to the wrong skill. */
  correction: Correction.optional(),
  /** The id of the request that took up this one's words. There is only ever one. */
  correctedBy: z.string().optional(),
  /** No call or pattern said which skill, so the person is offered "Not what I meant". */
  guessed: z.boolean().optional(),
  skill: z.string().optional(),
  args: JsonObject.optional(),
  /** The request whose form this message filled in. */
  answers: z.string().optional(),
  /** By path: the step ids from the top, joined with slashes. */
  steps: z.record(z.string(), StepRecord),
  questions: z.array(Question),
  outcome: Outcome.optional(),
  deliveries: z.record(z.string(), Delivery),
  /** Set while the platform is not taking posts. */
  outage: z.object({ since: z.number(), retryAt: z.number() }).optional(),
});
export type Request = z.infer<typeof Request>;

export const openQuestions = (request: Request) => request.questions.filter((question) => question.state === 'open');

/** The answers that are valid now. */
export function optionsOf({ options, later }: Question, now: number): string[] {
  return later && now >= later.at ? [...options, later.option] : options;
}
