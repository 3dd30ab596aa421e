import { serve } from './loopback.ts';

/** What OpenAI's strict mode demands of a schema. */
function isStrict(schema) {
  if (schema.anyOf) return schema.anyOf.every(isStrict);
  if (schema.type === 'array') return schema.items !== undefined && isStrict(schema.items);
  if (schema.type !== 'object') return schema.type !== undefined;
  const names = Object.keys(schema.properties);
  return (
    schema.additionalProperties === false &&
    names.every((name) => schema.required.includes(name) && isStrict(schema.properties[name]))
  );
}

/** A string, or pieces of one as they come. A null cuts the stream short. */
async function* events(answer) {
  const event = (delta, finish_reason = null) =>
    `data: ${JSON.stringify({ id: '1', choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
  for await (const content of typeof answer === 'string' ? [answer] : answer) {
    if (content === null) return;
    yield event({ role: 'assistant', content });
  }
  yield `${event({}, 'stop')}data: [DONE]\n\n`;
}

/** An OpenAI-compatible server that gives the scripted answers in order, and then only errors. A function stays. */
export async function startModel(...answers) {
  const calls = [];
  const http = await serve(async ({ body }) => {
    const call = JSON.parse(body);
    const { name, schema } = call.response_format?.json_schema ?? { name: 'prose' };
    calls.push({ ...call, name, schema, prompt: call.messages.map((turn) => turn.content).join('\n') });
    if (schema && !isStrict(schema)) return { status: 400, json: { error: { message: 'That is not strict' } } };
    if (answers.length === 0) return { status: 500, headers: { 'retry-after-ms': '1' }, json: { error: {} } };
    const answer = typeof answers[0] === 'function' ? await answers[0](calls.at(-1)) : answers.shift();
    if (call.stream) return { headers: { 'content-type': 'text/event-stream' }, chunks: events(answer) };
    // A bare `finish_reason` is an answer with no content.
    const { finish_reason = 'stop' } = answer ?? {};
    const content = typeof answer === 'string' ? answer : finish_reason === 'stop' ? JSON.stringify(answer) : '';
    const choices = [{ index: 0, finish_reason, message: { role: 'assistant', content } }];
    return { json: { choices, usage: { prompt_tokens: 100 } } };
  });
  return { ...http, calls, env: { OPENAI_BASE_URL: `${http.url}/v1`, OPENAI_MODEL: 'scripted' } };
}

export const NO_OPINION = { group: 'none', skill: 'none', reason: '', steps: [], next: 'answer', stance: 'request' };

/** A turn of the loop, from skills or pairs of a skill and its task. */
export const move = (next, ...steps) => ({
  steps: steps.map((step) => [step].flat()).map(([skill, task = skill]) => ({ skill, task })),
  next,
});

/** A model that answers by the name of the call. A list is used up in order, and a function is asked. */
export function startModelFor(answers) {
  return startModel((call) => {
    const answer = answers[call.name] ?? (call.schema ? NO_OPINION : '');
    return Array.isArray(answer) ? answer.shift() : typeof answer === 'function' ? answer(call) : answer;
  });
}
