import type { z } from 'zod';
import { SkillError } from '../skill/result.ts';
import { coerce, zodShape } from '../skill/shape.ts';
import { askModel, type Model, type Prompt, withoutThinking } from './model.ts';
import { strictSchema, withoutNulls } from './strict-schema.ts';

export interface ModelRequest {
  /** What to do. Put nothing here that a person, a file or a web page wrote. */
  instructions: string;
  /** What to do it with. */
  input: string;
  /** Default: 800. */
  maxTokens?: number;
  temperature?: number;
  seed?: number;
}

/** Both throw a `SkillError` of kind `unavailable` if there is no model, or it gives no usable answer. */
export interface SkillModel {
  /** With `show`, the person sees the text grow. */
  text(request: ModelRequest & { show?: boolean }): Promise<string>;
  /** The schema must be an object's. */
  json<T>(schema: z.ZodType<T>, request: ModelRequest): Promise<T>;
}

export function modelFor(model: Model | undefined, signal: AbortSignal, show: (draft: string) => void): SkillModel {
  function promptOf({ instructions, input, maxTokens = 800, temperature, seed }: ModelRequest): Prompt {
    const turns: Prompt['turns'] = [
      { role: 'system', content: instructions },
      { role: 'user', content: input },
    ];
    return { name: 'skill_call', turns, maxTokens, temperature, seed, priority: 'subtask', signal };
  }
  const unavailable = () =>
    new SkillError('unavailable', model ? 'The model gave no usable answer.' : 'No model is set.');
  return {
    async text(request) {
      const streaming = request.show ? { onText: (soFar: string) => show(withoutThinking(soFar)) } : {};
      const text = withoutThinking((await model?.complete({ ...promptOf(request), ...streaming }))?.text ?? '');
      if (!text) throw unavailable();
      return text;
    },
    async json(type, request) {
      const { schema } = zodShape(type);
      const prompt = { ...promptOf(request), schema: strictSchema(schema, 'demanded') };
      const value =
        model &&
        (await askModel(model, prompt, (answer) => {
          const parsed = type.safeParse(coerce(withoutNulls(answer), schema));
          if (parsed.success) return { ok: true, value: parsed.data };
          return {
            ok: false,
            complaint: parsed.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}.`).join(' '),
          };
        }));
      if (value === undefined) throw unavailable();
      return value;
    },
  };
}
