import type { z } from 'zod';
import { SkillError } from '../base/skill-error.ts';
import { askModelFor, type Model, type Prompt, type Urgency } from './model.ts';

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
  /** With `show`, the person sees the text grow. A text that ends at `maxTokens` makes the skill's result `partial`. */
  text(request: ModelRequest & { show?: boolean }): Promise<string>;
  /** The schema must be an object's. */
  json<T>(schema: z.ZodType<T>, request: ModelRequest): Promise<T>;
}

interface Listener {
  onDraft(draft: string): void;
  onCut(): void;
}

export function modelFor(model: Model | undefined, urgency: Urgency, { onDraft, onCut }: Listener): SkillModel {
  function promptOf({ instructions, input, maxTokens = 800, temperature, seed }: ModelRequest): Prompt {
    const turns: Prompt['turns'] = [
      { role: 'system', content: instructions },
      { role: 'user', content: input },
    ];
    return { name: 'skill_call', turns, maxTokens, temperature, seed, ...urgency };
  }
  const unavailable = () =>
    new SkillError('unavailable', model ? 'The model gave no usable answer.' : 'No model is set.');
  return {
    async text(request) {
      const streaming = request.show ? { onText: onDraft } : {};
      const { text, isCut } = (await model?.complete({ ...promptOf(request), ...streaming })) ?? {};
      if (isCut) onCut();
      if (!text) throw unavailable();
      return text;
    },
    async json(type, request) {
      const value = await askModelFor(model, type, promptOf(request));
      if (value === undefined) throw unavailable();
      return value;
    },
  };
}
