import { z } from 'zod';
import { StoredObject } from '../base/json.ts';

export const MAX_CHOICES = 3;

export const Candidate = z.object({
  skill: z.string(),
  /** What a pattern or the reading found in the message, or an example gives. */
  args: StoredObject.optional(),
  /** A rule accounted for the whole message. */
  exact: z.boolean(),
  /** What follows the name in an explicit call. */
  line: z.string().optional(),
  /** Arguments that the person must look at, although they are valid. */
  doubts: z.array(z.string()).optional(),
  /** Why, for the form that asks about them. */
  reasons: z.array(z.string()).optional(),
  /** Set if the reading left words unexplained: the arguments in which a model may know better. */
  loose: z.array(z.string()).optional(),
  /** It rests on a guess, so an effect needs the requester's confirmation at the least. */
  confirm: z.boolean().optional(),
  /** The words for a later time, at which it is to run. */
  when: z.string().optional(),
  /** With `when`, another channel that it is to post in. */
  channel: z.string().optional(),
  /** Set while a model is still to find its arguments: this call alone, in words. */
  task: z.string().optional(),
  /** For its card, by argument: where a value came from that the person did not give. */
  sources: z.record(z.string(), z.string()).optional(),
  /** For its card: how a condition was judged. */
  note: z.string().optional(),
  /** It could carry data out, so the person must see it first even if it has no effects. */
  mayLeak: z.boolean().optional(),
  /** From recall, if it was asked. */
  score: z.number().optional(),
});
export type Candidate = z.infer<typeof Candidate>;

/** One of several things that a message asks for. */
const RequestPart = z.object({ skill: z.string(), text: z.string() });
export type RequestPart = z.infer<typeof RequestPart>;

const Layer = z.enum(['explicit', 'rules', 'recall', 'model']);

/** Where a message should go, and why. */
export const Routing = z.object({
  /** `sure`: run the first candidate. `unsure`: the person chooses. `none`: the candidates are only the nearest. */
  verdict: z.enum(['sure', 'unsure', 'none']),
  /** Best first. */
  candidates: z.array(Candidate),
  /** How many of the candidates the person is offered. */
  choices: z.number(),
  /** How many of them are near enough to be named if none is offered. By default all. */
  near: z.number().optional(),
  /** The skills that are likely enough to count in a conflict. */
  fitting: z.array(z.string()).optional(),
  /** Set if the message asks for several things. */
  parts: z.array(RequestPart).optional(),
  /** What each layer that was reached had to say. */
  trail: z.array(z.object({ layer: Layer, reason: z.string() })),
});
export type Routing = z.infer<typeof Routing>;

/** Whether code decided, with no model's say. */
export const isSureUnaided = ({ verdict, trail }: Routing) =>
  verdict === 'sure' && !trail.some(({ layer }) => layer === 'model');
