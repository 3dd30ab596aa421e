import { z } from 'zod';
import { StoredObject } from '../base/json.ts';

export const MAX_CHOICES = 3;

export const Candidate = z.object({
  skill: z.string(),
  /** What a pattern found in the message, or an example gives. */
  args: StoredObject.optional(),
  /** A rule accounted for the whole message. */
  exact: z.boolean(),
  /** What follows the name in an explicit call. */
  line: z.string().optional(),
  /** Arguments that the person must look at, although they are valid. */
  doubts: z.array(z.string()).optional(),
  /** From recall, if it was asked. */
  score: z.number().optional(),
});
export type Candidate = z.infer<typeof Candidate>;

const Layer = z.enum(['explicit', 'rules', 'recall', 'model']);

/** Where a message should go, and why. */
export const Routing = z.object({
  /** `sure`: run the first candidate. `unsure`: the person chooses. `none`: the candidates are only the nearest. */
  verdict: z.enum(['sure', 'unsure', 'none']),
  /** Best first. */
  candidates: z.array(Candidate),
  /** How many of the candidates the person is offered. */
  choices: z.number(),
  /** What each layer that was reached had to say. */
  trail: z.array(z.object({ layer: Layer, reason: z.string() })),
});
export type Routing = z.infer<typeof Routing>;
