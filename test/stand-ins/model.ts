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

/** An OpenAI-compatible server that gives the scripted answers in order, and then only errors. A function stays. */
export async function startModel(...answers) {
  const calls = [];
  const http = await serve(async ({ body }) => {
    const call = JSON.parse(body);
    const { name, schema } = call.response_format.json_schema;
    calls.push({ ...call, name, schema, prompt: call.messages.map((turn) => turn.content).join('\n') });
    if (!isStrict(schema)) return { status: 400, json: { error: { message: 'Invalid schema for response_format' } } };
    if (answers.length === 0) return { status: 500, headers: { 'retry-after-ms': '1' }, json: { error: {} } };
    const answer = typeof answers[0] === 'function' ? await answers[0](calls.at(-1)) : answers.shift();
    const content = typeof answer === 'string' ? answer : JSON.stringify(answer);
    const choices = [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content } }];
    return { json: { choices, usage: { prompt_tokens: 100 } } };
  });
  return { ...http, calls, env: { OPENAI_BASE_URL: `${http.url}/v1`, OPENAI_MODEL: 'scripted' } };
}
