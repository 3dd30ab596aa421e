import type { z } from 'zod';
import { type Json, type JsonObject, parseJson } from '../base/json.ts';
import { coerce, requiredOf, zodShape } from '../base/shape.ts';
import { sketchOf, strictSchema, withoutNulls } from './strict-schema.ts';

export interface Turn {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

/** Most urgent first: what a person is waiting for, a part of longer work, and what nobody waits for. */
export const PRIORITIES = ['reply', 'subtask', 'background'] as const;

export interface Prompt {
  /** Names the schema to the server, and the call in a log. */
  name: string;
  turns: Turn[];
  /** Without one, the answer is prose. */
  schema?: JsonObject;
  /** What the prompt says of the answer's shape, if that is to be less than the schema does. */
  shape?: string;
  /** Hears the answer so far, as it grows. */
  onText?: (text: string) => void;
  maxTokens: number;
  temperature?: number | undefined;
  seed?: number | undefined;
  priority: (typeof PRIORITIES)[number];
  signal?: AbortSignal | undefined;
  /** Another model of the same server. */
  model?: string | undefined;
  /** Hears how many tokens each call took. */
  meter?: (tokens: number) => void;
}

export type Urgency = Pick<Prompt, 'priority' | 'signal' | 'meter'>;

export interface Answer {
  /** Without the model's thinking. */
  text: string;
  promptTokens: number;
  /** It ended at the limit of tokens. */
  isCut?: boolean;
}

/** A language model. Servers differ in how well they keep to a schema, so check the answer. */
export interface Model {
  /** Tells models apart, for their track record. */
  id: string;
  /** Undefined if the model is down or too slow: every caller has a way to go on without it. */
  complete(prompt: Prompt): Promise<Answer | undefined>;
}

export type Review<T> = { ok: true; value: T } | { ok: false; complaint: string; salvage?: T };

/** Asks, and gives the model one chance to correct an answer that `review` turns down. */
export async function askModel<T>(
  model: Model,
  given: Prompt,
  review: (answer: Json) => Review<T>,
): Promise<T | undefined> {
  const prompt = withShape(given);
  const judge = (text: string): Review<T> => {
    const answer = extractJson(text);
    return answer === undefined ? { ok: false, complaint: 'That is not valid JSON.' } : review(answer);
  };
  const text = (await model.complete(prompt))?.text;
  if (text === undefined) return undefined;
  const first = judge(text);
  if (first.ok) return first.value;

  const correction: Turn[] = [
    { role: 'assistant', content: text },
    { role: 'user', content: `${first.complaint} Answer again, with JSON only.` },
  ];
  const second = judge((await model.complete({ ...prompt, turns: [...prompt.turns, ...correction] }))?.text ?? '');
  return second.ok ? second.value : (second.salvage ?? first.salvage);
}

/** Some servers ignore a schema. It follows the instructions, so that prompts of one kind still begin alike. */
function withShape({ turns, schema, shape, ...rest }: Prompt): Prompt {
  if (!schema) return { turns, ...rest };
  const first = turns[0]?.role === 'system' ? turns[0] : undefined;
  const content = `${first?.content ?? ''}\nAnswer with only this JSON: ${shape ?? sketchOf(schema)}`.trimStart();
  return { ...rest, schema, turns: [{ role: 'system', content }, ...turns.slice(first ? 1 : 0)] };
}

/** Worked examples, which small models follow far better than instructions. */
export const shotsOf = (examples: [asked: string, answer: Json][]): Turn[] =>
  examples.flatMap(([asked, answer]) => [
    { role: 'user', content: asked },
    { role: 'assistant', content: JSON.stringify(answer) },
  ]);

/** The same as `askModel`, for an answer that is to fit a zod schema. */
export async function askModelFor<T>(
  model: Model | undefined,
  type: z.ZodType<T>,
  prompt: Prompt,
): Promise<T | undefined> {
  const { schema } = zodShape(type);
  function review(answer: Json): Review<T> {
    const parsed = type.safeParse(coerce(withoutNulls(answer, requiredOf(schema)), schema));
    if (parsed.success) return { ok: true, value: parsed.data };
    return {
      ok: false,
      complaint: parsed.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}.`).join(' '),
    };
  }
  return model && askModel(model, { ...prompt, schema: strictSchema(schema, 'demanded') }, review);
}

/** Small models wrap their JSON in a fence or a sentence. */
function extractJson(answer: string): Json | undefined {
  return parseJson(answer.slice(answer.indexOf('{'), answer.lastIndexOf('}') + 1));
}
