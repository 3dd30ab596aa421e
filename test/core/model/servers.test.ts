import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { askModelFor } from '../../../core/model/model.ts';
import { openModel } from '../../../core/model/open.ts';
import { defaultSettings } from '../../../core/skill/registry.ts';
import { openSqlite } from '../../../core/storage/sqlite.ts';
import { serve } from '../../stand-ins/loopback.ts';

/** `reply` gives a request's `content`, `finish` and other fields of its message, or a `status` with a `message`. */
async function setUp(reply, tuning = {}) {
  const [calls, warnings] = [[], []];
  const http = await serve(({ body }) => {
    calls.push(JSON.parse(body));
    const { status, finish = 'stop', ...message } = reply(calls.at(-1));
    if (status) return { status, json: { error: message } };
    if (!calls.at(-1).stream) return { json: { choices: [{ finish_reason: finish, message }] } };
    const pieces = [...message.content].map((piece) => (typeof piece === 'string' ? piece : [piece]));
    const choices = [...pieces.map((content) => ({ delta: { content } })), { delta: {}, finish_reason: finish }];
    const chunks = choices.map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`);
    return { headers: { 'content-type': 'text/event-stream' }, chunks };
  });
  const model = await openModel(
    { baseUrl: `${http.url}/v1` },
    { ...defaultSettings().model, ...tuning },
    {
      store: openSqlite(':memory:'),
      secrets: { mask: (turns) => turns },
      log: { warn: (line) => warnings.push(line) },
    },
  );
  const prompt = { name: 'test', turns: [{ role: 'user', content: 'Go' }], maxTokens: 20, priority: 'reply' };
  return {
    calls,
    warnings,
    json: () => askModelFor(model, z.object({ env: z.enum(['prod', 'dev']), count: z.int().optional() }), prompt),
    async prose() {
      const drafts = [];
      const answer = await model.complete({ ...prompt, onText: (draft) => drafts.push(draft) });
      return { text: answer?.text, drafts: drafts.filter(Boolean) };
    },
  };
}

describe('thinking never shows', () => {
  test.each([
    '<think>SECRET</think>Forty two.',
    '\n<thinking>\nSECRET\n</thinking>\n\nForty two.',
    '<thought>SECRET</thought><thought>SECRET</thought>Forty two.',
    '[THINK]SECRET[/THINK]Forty two.',
    '◁think▷SECRET◁/think▷Forty two.',
    '<seed:think>SECRET</seed:think>Forty two.',
    '<|begin_of_thought|>SECRET<|end_of_thought|><|begin_of_solution|>Forty two.<|end_of_solution|>',
    '<|channel|>analysis<|message|>SECRET<|end|><|start|>assistant<|channel|>final<|message|>Forty two.',
    '<think>SECRET</think><response>Forty two.</response>',
    'SECRET, with no opening tag</think>Forty two.',
    [
      { type: 'thinking', text: 'SECRET' },
      { type: 'text', text: 'Forty ' },
      { type: 'text', text: 'two.' },
    ],
  ])('%j', async (content) => {
    const { prose } = await setUp(() => ({ content }));
    const [first, second] = [await prose(), await prose()];
    expect([first.text, second.text]).toEqual(['Forty two.', 'Forty two.']);
    expect(second.drafts.length).toBeGreaterThan(1);
    for (const draft of [...first.drafts, ...second.drafts]) expect(draft).toMatch(/^F/);
  });

  test('JSON may quote a tag', async () => {
    const { prose } = await setUp(() => ({ content: '{"note": "</think>"}' }));
    expect((await prose()).text).toBe('{"note": "</think>"}');
  });
});

describe('a model that thinks past its cap', () => {
  test.each([
    { content: '', reasoning: 'Let me see' },
    { content: null },
    { content: '{"e' },
    { content: '<think>Let me see what the user wants here, and then what else there is' },
    { content: 'Let me see what the user wants here, and then what else there is' },
  ])('gets room from then on: %j', async (cut) => {
    const { json, calls } = await setUp(({ max_tokens }) =>
      max_tokens < 500
        ? { ...cut, finish: 'length' }
        : { content: `${cut.content?.startsWith('Let') ? 'So</think>' : ''}{"env": "prod"}` },
    );
    expect([await json(), await json()]).toEqual([{ env: 'prod' }, { env: 'prod' }]);
    expect(calls.map(({ max_tokens }) => max_tokens)).toEqual([20, 2020, 2020]);
  });

  test('is not one that merely runs on', async () => {
    const long = 'word '.repeat(20).trim();
    const { prose, calls } = await setUp(({ max_tokens }) => ({
      content: long,
      finish: max_tokens > 20 ? 'stop' : 'length',
    }));
    expect([(await prose()).text, (await prose()).text]).toEqual([long, `${long}…`]);
    expect(calls.map(({ max_tokens }) => max_tokens)).toEqual([20, 2020, 20]);
  });

  test('is named in the log if that is too little', async () => {
    const tuning = { reasoning_effort: 'high', thinking_tokens: 100 };
    const { json, calls, warnings } = await setUp(() => ({ content: '', finish: 'length' }), tuning);
    expect(await json()).toBeUndefined();
    expect(calls).toMatchObject([{ max_tokens: 120, reasoning_effort: 'high' }]);
    expect(warnings.join()).toContain('its thinking used up 120 tokens. Set model.reasoning_effort');
  });
});

test('an answer that was cut is marked, and one that was filtered is none', async () => {
  const long = 'word '.repeat(20).trim();
  const replies = [{ content: 'Hi' }, { content: long, finish: 'length' }, { content: 'So', finish: 'content_filter' }];
  const { prose, warnings } = await setUp(() => replies.shift());
  expect([(await prose()).text, (await prose()).text, (await prose()).text]).toEqual(['Hi', `${long}…`, undefined]);
  expect(warnings).toEqual([expect.stringContaining('was cut'), expect.stringContaining('filtered')]);
});

test('a server that refuses schemas gets the shape in the prompt, and is offered each only once', async () => {
  const { json, calls } = await setUp(({ response_format }) =>
    response_format ? { status: 400, message: 'response_format is unavailable' } : { content: '{"env": "dev"}' },
  );
  expect([await json(), await json()]).toEqual([{ env: 'dev' }, { env: 'dev' }]);
  expect(calls.map((call) => 'response_format' in call)).toEqual([true, false, false]);
  expect(calls[2].messages[0].content).toContain('{"env": "prod"|"dev", "count": integer|null}');
});
