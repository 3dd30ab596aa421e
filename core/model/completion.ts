import { EventSourceParserStream } from 'eventsource-parser/stream';
import { z } from 'zod';
import type { JsonObject } from '../base/json.ts';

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
  error: z.object({ message: z.string() }).nullish(),
  choices: z.array(z.object({ message: Content, delta: Content, finish_reason: z.string().nullish() })).nullish(),
  usage: z.object({ prompt_tokens: z.number().optional(), completion_tokens: z.number().optional() }).nullish(),
});

export interface Completion {
  text: string;
  finish: string | undefined;
  usage: z.infer<typeof Chunk>['usage'];
}

async function* eventsIn({ body }: Response): AsyncGenerator<unknown> {
  for await (const { data } of body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()) ??
    [])
    if (data !== '[DONE]') yield JSON.parse(data);
}

/** One call. With `onText` it is streamed. */
export async function completionOf(
  send: (body: JsonObject) => Promise<Response>,
  body: JsonObject,
  onText?: (soFar: string) => void,
): Promise<Completion> {
  const chunks = onText
    ? eventsIn(await send({ ...body, stream: true, stream_options: { include_usage: true } }))
    : [await (await send(body)).json()];
  const whole: Completion = { text: '', finish: undefined, usage: undefined };
  for await (const chunk of chunks) {
    const { choices, usage, error } = Chunk.parse(chunk);
    if (error) throw new Error(error.message);
    const [{ message = '', delta = '', finish_reason = null } = {}] = choices ?? [];
    whole.text += message + delta;
    whole.finish = finish_reason ?? whole.finish;
    whole.usage = usage ?? whole.usage;
    if (delta) onText?.(whole.text);
  }
  if (onText && !whole.finish) throw new Error('its answer broke off');
  return whole;
}
