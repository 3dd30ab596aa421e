import type OpenAI from 'openai';
import { z } from 'zod';

const Part = z.object({ type: z.string(), text: z.string().optional() });
/** Thinking in a field or a part of its own is left behind here. */
const Content = z
  .object({ content: z.union([z.string(), z.array(Part)]).nullish() })
  .nullish()
  .transform((message) => {
    const content = message?.content ?? '';
    return typeof content === 'string'
      ? content
      : content.map(({ type, text }) => (type === 'text' ? text : '')).join('');
  });
/** A whole answer, or one chunk of a stream. */
const Chunk = z.object({
  choices: z.array(z.object({ message: Content, delta: Content, finish_reason: z.string().nullish() })).nullish(),
  usage: z.object({ prompt_tokens: z.number().optional(), completion_tokens: z.number().optional() }).nullish(),
});

export interface Completion {
  text: string;
  finish: string | undefined;
  usage: z.infer<typeof Chunk>['usage'];
}

/** One call. With `onText` it is streamed. */
export async function completionOf(
  client: OpenAI,
  body: OpenAI.ChatCompletionCreateParamsNonStreaming,
  signal: AbortSignal,
  onText?: (soFar: string) => void,
): Promise<Completion> {
  const { completions } = client.chat;
  const chunks = onText
    ? await completions.create({ ...body, stream: true, stream_options: { include_usage: true } }, { signal })
    : [await completions.create(body, { signal })];
  const whole: Completion = { text: '', finish: undefined, usage: undefined };
  for await (const chunk of chunks) {
    const { choices, usage } = Chunk.parse(chunk);
    const [{ message = '', delta = '', finish_reason = null } = {}] = choices ?? [];
    whole.text += message + delta;
    whole.finish = finish_reason ?? whole.finish;
    whole.usage = usage ?? whole.usage;
    if (delta) onText?.(whole.text);
  }
  // The client ends a stream that was aborted or cut as if it were complete.
  if (onText && !whole.finish) throw new Error('its answer broke off');
  return whole;
}
